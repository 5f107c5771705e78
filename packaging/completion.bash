# shellcheck shell=bash
# Asks the program itself, so that it knows every benchmark, option and value of that build.
_fabmark() {
  local program=$1 word=$2 before=$3 command=${COMP_WORDS[1]} choices='' help
  help=$("$program" "$command" --help 2>/dev/null)
  if ((COMP_CWORD == 1)); then
    choices="run list show explain compare ab report --help --version"
  elif [[ $before == --format ]]; then
    choices="table csv json"
  elif [[ $word == -* ]]; then
    choices=$(grep -oE '^ +(-[a-z], *)?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+')
  elif [[ $command == run && $before == -* ]] && grep -qE -- "[ ,]$before(, *--[a-z]+)? [A-Z]+( |$)" <<<"$help"; then
    choices=$("$program" list --format csv | grep "^axes,${before#--}," | sed 's/.*,//')
  elif [[ $command == run ]]; then
    choices=$("$program" list --format csv 2>/dev/null | grep -E '^(benchmarks|suites),' | cut -d, -f2)
  fi
  # Only the last item of a list is completed.
  local last=${word##*,}
  mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$choices" -- "$last")
}
complete -o default -F _fabmark fabmark
