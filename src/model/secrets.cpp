#include "model/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>

#include "model/shell_words.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

constexpr std::array kSecretSubstrings{
    "key",      "token",    "secret",       "passw",   "passphrase", "passcode", "cred",   "auth",
    "cookie",   "uuid",     "_uri",         "license", "vni",        "jobid",    "job_id", "cert",
    "env_list", "hostname", "precondition", "jwt",     "bearer",     "signature"};
// Too short to search for anywhere: each must end a component of the name, as in SSHPASS and DB_PW_1.
constexpr std::array kSecretSuffixes{"pw", "pwd", "pass", "psk", "otp"};
// Tunables that contain one of the above: InfiniBand's partition key, flow control, and bypass switches.
constexpr std::array<std::string_view, 3> kHarmlessSubstrings{"_pkey", "credit", "bypass"};
// Each is followed by a name and a value, as separate arguments.
constexpr std::array<std::string_view, 8> kNameValueOptions{"mca",     "gmca", "omca", "prtemca",
                                                            "pmixmca", "env",  "genv", "setenv"};
constexpr int kMaxQuotingDepth = 6;

bool is_alphanumeric(char character) { return std::isalnum(static_cast<unsigned char>(character)) != 0; }

bool has_whitespace(std::string_view text) { return text.find_first_of(" \t\n") != std::string_view::npos; }

// Keys have a long run of mixed letters and digits, and settings do not.
bool has_random_run(std::string_view text) {
  constexpr int kMinRunLength = 12;
  int length = 0;
  int digit_count = 0;
  for (const char character : text) {
    length = is_alphanumeric(character) ? length + 1 : 0;
    digit_count = length == 0 ? 0 : digit_count + (character >= '0' && character <= '9' ? 1 : 0);
    if (length >= kMinRunLength && digit_count >= 2 && length - digit_count >= 2) return true;
  }
  return false;
}

// user:password@host, a JSON web token, a PEM block, or a URL with a key in it.
bool has_credential_syntax(std::string_view text) {
  // UCC selects an algorithm with ":@", as in allreduce:0-4k:@knomial.
  const std::size_t at_sign = text.rfind('@');
  if (at_sign != std::string_view::npos && text.find(':') < at_sign && text[at_sign - 1] != ':') return true;
  return (text.contains("eyJ") && std::ranges::count(text, '.') >= 2) || text.contains("-----BEGIN") ||
         (text.contains("://") && has_random_run(text));
}

// The offset of the first VALUE in `text` whose NAME= is secret, as in --export=ALL,TOKEN=VALUE; or npos.
std::size_t find_named_secret(std::string_view text) {
  std::size_t name_start = 0;
  for (std::size_t index = 0; index + 1 < text.size(); ++index) {
    if (text[index] == '=' && is_secret_name(text.substr(name_start, index - name_start))) return index + 1;
    if (!is_alphanumeric(text[index]) && text[index] != '_' && text[index] != '-') name_start = index + 1;
  }
  return std::string_view::npos;
}

// True if the next word is a secret: after an option such as --password, or in an HTTP header.
bool announces_secret(std::string_view word) {
  const bool is_name = (word.starts_with('-') || word.ends_with(':')) && !word.contains('=');
  return (is_name && is_secret_name(word)) || word == "Bearer" || word == "Basic";
}

// Redacts text at one depth of quoting, and appends each withheld value to `secrets`.
class Redactor {
 public:
  explicit Redactor(std::vector<std::string>& secrets, int depth = 0) : secrets_(secrets), depth_(depth) {}

  std::string redact_setting(std::string_view name, std::string_view value) const {
    const bool is_secret = is_secret_name(name) || value.contains("://") || has_random_run(value) ||
                           has_credential_syntax(value) ||
                           find_named_secret(value) != std::string_view::npos ||
                           (has_whitespace(value) && redact_nested(value) != value);
    return is_secret && !value.empty() ? withhold(value) : std::string(value);
  }

  std::vector<std::string> redact_words(const std::vector<std::string>& words) const {
    std::vector<std::string> redacted;
    redacted.reserve(words.size());
    for (std::size_t index = 0; index < words.size(); ++index) {
      const auto get_previous = [&](std::size_t distance) {
        return index >= distance ? std::string_view(words[index - distance]) : std::string_view();
      };
      redacted.push_back(redact_word(words[index], get_previous(1), get_previous(2)));
    }
    return redacted;
  }

  std::string redact_line(std::string_view command) const {
    const std::vector<ShellWord> words = split_shell_words(command);
    std::vector<std::string> texts(words.size());
    std::ranges::transform(words, texts.begin(), &ShellWord::text);
    const std::vector<std::string> redacted = redact_words(texts);
    std::string line;
    std::size_t cursor = 0;
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (redacted[index] == texts[index]) continue;
      line += command.substr(cursor, words[index].offset - cursor);
      line += has_whitespace(redacted[index]) ? '\'' + redacted[index] + '\'' : redacted[index];
      cursor = words[index].offset + words[index].length;
    }
    return line.append(command.substr(cursor));
  }

 private:
  std::string withhold(std::string_view value) const {
    secrets_.emplace_back(value);
    return std::string(kWithheld);
  }

  std::string redact_nested(std::string_view command) const {
    return depth_ == kMaxQuotingDepth ? withhold(command)
                                      : Redactor(secrets_, depth_ + 1).redact_line(command);
  }

  std::string redact_word(std::string_view word, std::string_view previous, std::string_view option) const {
    option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
    const bool follows_name = !previous.contains('=') && !previous.starts_with('-');
    if (follows_name && std::ranges::contains(kNameValueOptions, option))
      return redact_setting(previous, word);
    if ((announces_secret(previous) && !word.starts_with("--")) || word.contains("-----BEGIN"))
      return withhold(word);

    const std::size_t equals = word.find('=');
    const std::string_view name = word.substr(0, equals);
    if (has_whitespace(name) || (previous == "-c" && has_whitespace(word))) return redact_nested(word);
    if (has_credential_syntax(name) || (name.contains(':') && has_credential_syntax(word)))
      return withhold(word);
    if (equals == std::string_view::npos) return std::string(word);
    // The text before a named secret stays, unless it is secret itself.
    const std::size_t secret = find_named_secret(word);
    const std::string_view value = word.substr(equals + 1, secret - equals - 1);
    const std::string rest = secret == std::string_view::npos ? "" : withhold(word.substr(secret));
    const std::string redacted = redact_setting(name, value);
    return std::string(name) + '=' + redacted + (redacted == value ? rest : "");
  }

  std::vector<std::string>& secrets_;
  int depth_;
};

}  // namespace

bool is_secret_name(std::string_view name) {
  std::string lower = lower_case(name) + '_';
  std::ranges::replace_if(lower, std::not_fn(is_alphanumeric), '_');
  for (const std::string_view harmless : kHarmlessSubstrings) {
    if (const auto offset = lower.find(harmless); offset != std::string::npos)
      lower.erase(offset, harmless.size());
  }
  return std::ranges::any_of(kSecretSubstrings, [&](const char* word) { return lower.contains(word); }) ||
         std::ranges::any_of(kSecretSuffixes,
                             [&](const char* word) { return lower.contains(std::string(word) + '_'); });
}

std::string redact_value(std::string_view name, std::string_view value) {
  std::vector<std::string> secrets;
  return Redactor(secrets).redact_setting(name, value);
}

std::string redact_command(std::string_view shell_command) {
  std::vector<std::string> secrets;
  return Redactor(secrets).redact_line(shell_command);
}

std::vector<std::string> redact_arguments(const std::vector<std::string>& arguments) {
  std::vector<std::string> secrets;
  return Redactor(secrets).redact_words(arguments);
}

std::string redact_output(std::string_view line, std::string_view shell_command) {
  std::vector<std::string> secrets;
  Redactor(secrets).redact_line(shell_command);
  // A secret may contain a shorter one.
  std::ranges::sort(secrets, std::greater(), &std::string::size);
  std::string text = redact_command(line);
  for (const std::string& secret : secrets) {
    // A short secret is replaced only as a whole word, or it would match inside most words.
    constexpr std::size_t kMinSubstringLength = 6;
    if (secret.empty()) continue;
    for (std::size_t offset = text.find(secret); offset != std::string::npos;
         offset = text.find(secret, offset)) {
      const std::size_t end = offset + secret.size();
      const bool is_word = (offset == 0 || !is_alphanumeric(text[offset - 1])) && !is_alphanumeric(text[end]);
      const bool is_match = is_word || secret.size() >= kMinSubstringLength;
      if (is_match) text.replace(offset, secret.size(), kWithheld);
      offset += is_match ? kWithheld.size() : 1;
    }
  }
  return text;
}

void redact_secrets(Circumstances& circumstances) {
  for (auto* settings : {&circumstances.settings, &circumstances.effective_settings}) {
    for (auto& [name, value] : *settings) value = redact_value(name, value);
  }
  circumstances.command = redact_arguments(circumstances.command);
}

}  // namespace fabmark
