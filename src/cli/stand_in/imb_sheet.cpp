#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>

#include "cli/stand_in/imb_options.hpp"
#include "formats/logs/names.hpp"
#include "measure/peer_tally.hpp"
#include "model/text.hpp"
#include "render/letters.hpp"
#include "system/local_time.hpp"

// IMB 2021's output.
namespace fabmark {
namespace {

std::string imb_datatype(std::string_view name) { return "MPI_" + upper_case(name); }

std::string imb_preamble(const ImbOptions& options) {
  const std::string rule = '#' + std::string(64, '-') + '\n';
  const std::string part = options.is_p2p()                ? "IMB-P2P"
                           : options.program == "IMB-MPI1" ? "MPI-1"
                                                           : "MPI" + options.program.substr(3);
  utsname system{};
  uname(&system);
  std::pair<int, int> version;
  MPI_Get_version(&version.first, &version.second);
  std::string text = fmt::format(
      "{0}#    Intel(R) MPI Benchmarks 2021.11, {1} part\n{0}{2}{3}\n# Date                  : {4:%a %b %e "
      "%T %Y}\n"
      "# Machine               : {5}\n# System                : {6}\n# Release               : {7}\n"
      "# Version               : {8}\n# MPI Version           : {9}.{10}\n# MPI Thread Environment: \n\n\n",
      rule, part, kProducedBy,
      options.is_p2p() ? ", which neither writes nor reads a buffer while the clock runs" : "",
      local_time_now(), system.machine, system.sysname, system.release, system.version, version.first,
      version.second);
  text += fmt::format("# Calling sequence was: \n\n# {} {} \n\n", options.program,
                      printable(fmt::format("{}", fmt::join(options.arguments, " "))));
  text +=
      options.has_listed_sizes
          ? "# Message lengths were user defined\n"
          : fmt::format("# Minimum message length in bytes:   {}\n# Maximum message length in bytes:   {}\n",
                        options.sizes.front(), options.sizes.back());
  text += fmt::format(
      "#\n# MPI_Datatype                   :   {} \n# MPI_Datatype for reductions    :   {} \n"
      "# MPI_Op                         :   MPI_SUM  \n# \n# \n\n# List of Benchmarks to run:\n\n",
      imb_datatype(options.datatype), imb_datatype(options.reduction_datatype));
  for (const ImbTest& test : options.tests) text += fmt::format("# {}\n", test.name);
  return text;
}

struct ImbTimes {
  double fastest = HUGE_VAL;
  double slowest = 0;
  double mean = 0;
};

// Over the groups from `first` until `end`.
ImbTimes imb_times(const Measurement& m, int first, int end) {
  ImbTimes times;
  for (int group = first; group < end; ++group) {
    times.fastest = std::min(times.fastest, m.figures.at(rank_figure("fastest", group)));
    times.slowest = std::max(times.slowest, m.figures.at(rank_figure("slowest", group)));
    times.mean += m.figures.at(rank_figure("mean", group)) / (end - first);
  }
  return times;
}

// One benchmark among one number of ranks, in one mode.
struct ImbTable {
  ImbTest test;
  int ranks;
  int groups;
  std::optional<bool> aggregates;
  bool prints_each_group;

  const Benchmark& benchmark() const { return *request_for(test.benchmark).benchmarks.front(); }
  ImbLayout layout() const {
    return test.layout == ImbLayout::pair && groups > 1 && !prints_each_group ? ImbLayout::ring : test.layout;
  }
  // Where the engine has the benchmark only for one pair, several pairs are as many streams.
  int pairs_as_streams() const { return benchmark().grouping == Grouping::one_pair ? ranks / 2 : 1; }

  // The messages that IMB counts in one operation's time.
  int messages() const {
    if (test.layout == ImbLayout::p2p) return test.name == "PingPong" ? ranks / 2 : ranks;
    if (test.layout == ImbLayout::stream) return ranks / 2 * (test.name == "Biband" ? 2 : 1);
    if (test.layout == ImbLayout::ring) return test.name == "Exchange" ? 4 : 2;
    return test.benchmark.starts_with("one-") ? ranks - 1 : 1;
  }

  std::string header() const {
    constexpr std::array kColumns{"t[usec],Mbytes/sec",
                                  "t_min[usec],t_max[usec],t_avg[usec],Mbytes/sec",
                                  "t_min[usec],t_max[usec],t_avg[usec]",
                                  "Mbytes/sec,Msg/sec",
                                  "t_ovrl[usec],t_pure[usec],t_CPU[usec],overlap[%]",
                                  "t_pure[usec],t_ovrl[usec]",
                                  "t[usec],Mbytes/sec,Msg/sec"};
    const std::string names = fmt::format("{}{}#repetitions,{}", prints_each_group ? "Group," : "",
                                          benchmark().has(kSizeless) ? "" : "#bytes,",
                                          kColumns.at(static_cast<std::size_t>(layout())));
    return fmt::format("{:>13}\n", fmt::join(split(names, ','), ""));
  }

  std::string cells(Sheet::Figures m, std::uint64_t size, int first_group, int end_group) const {
    const ImbTimes t = imb_times(m[0], first_group * pairs_as_streams(), end_group * pairs_as_streams());
    const double per_us = messages() / t.slowest;
    const double megabytes = per_us * static_cast<double>(size);
    const auto numbers = [](const std::vector<double>& values) {
      return fmt::format(" {:12.2f}", fmt::join(values, " "));
    };
    const std::string rate = fmt::format(" {:12.0f}", per_us * 1e6);
    switch (layout()) {
      case ImbLayout::pair:
        return numbers({t.slowest, megabytes});
      case ImbLayout::ring:
        return numbers({t.fastest, t.slowest, t.mean, megabytes});
      case ImbLayout::collective:
        return numbers({t.fastest, t.slowest, t.mean});
      case ImbLayout::stream:
        return numbers({megabytes}) + rate;
      case ImbLayout::passive:
        return numbers({t.slowest, imb_times(m[1], 0, 1).slowest});
      case ImbLayout::p2p:
        return numbers({t.mean, megabytes}) + rate;
      case ImbLayout::overlap:
        break;
    }
    const double pure = m[0].figures.at("communication_us");
    const double computing = m[0].figures.at("computing_us");
    return numbers({t.slowest, pure, computing,
                    100 * std::clamp((pure + computing - t.slowest) / std::max(pure, computing), 0.0, 1.0)});
  }

  std::string row(Sheet::Figures m, std::uint64_t size) const {
    const std::uint64_t repetitions =
        m[0].operations.value_or(0) * (aggregates == true ? m[0].window.value_or(1) : 1);
    const std::string start =
        (benchmark().has(kSizeless) ? "" : fmt::format(" {:12}", size)) + fmt::format(" {:12}", repetitions);
    if (!prints_each_group) return start + cells(m, size, 0, groups) + '\n';
    std::string text = "\n";
    for (int group = 0; group < groups; ++group)
      text += fmt::format("{:13}{}{}\n", group, start, cells(m, size, group, group + 1));
    return text;
  }
};

class ImbSheetMaker {
 public:
  ImbSheetMaker(const ImbOptions& options, int job)
      : options_(options), job_(job), order_(Placement::first_ranks(job)) {
    if (!options.map) return;
    const auto [rows, columns] = *options.map;
    if (std::int64_t{rows} * columns != job)
      throw UsageError("-map: {}x{} is not the job's {} ranks", rows, columns, job);
    for (int place = 0; place < job; ++place) order_[place] = place % columns * rows + place / columns;
  }

  Sheet make() && {
    sheet_.add_text(imb_preamble(options_));
    for (ImbTest test : options_.tests) {
      if (!test.benchmark.ends_with('-')) {
        add_tables(test, std::nullopt);
        continue;
      }
      const std::string call = test.benchmark;
      for (const bool aggregates : {false, true}) {
        test.benchmark = call + (aggregates ? "bandwidth" : "latency");
        add_tables(test, aggregates);
      }
    }
    sheet_.add_ending("\n\n# All processes entering MPI_Finalize\n\n");
    return std::move(sheet_);
  }

 private:
  std::vector<int> rank_counts(const ImbTest& test) const {
    const Grouping grouping = request_for(test.benchmark).benchmarks.front()->grouping;
    const bool is_paired = grouping == Grouping::one_pair || grouping == Grouping::pairs;
    if (is_paired && test.layout != ImbLayout::stream && test.layout != ImbLayout::p2p) return {2};
    std::vector<int> counts;
    for (int count = options_.fewest_ranks; count < job_ && !options_.is_p2p(); count *= 2)
      counts.push_back(count);
    counts.push_back(job_);
    for (int& count : counts) count -= is_paired ? count % 2 : 0;
    counts.erase(std::ranges::unique(counts).begin(), counts.end());
    return counts;
  }

  void add_tables(const ImbTest& test, std::optional<bool> aggregates) {
    for (const int ranks : rank_counts(test)) {
      const ImbTable table{test, ranks, options_.prints_each_group ? job_ / ranks : 1, aggregates,
                           options_.prints_each_group == true};
      sheet_.add_text(heading(table));
      add_rows(table);
    }
  }

  std::string heading(const ImbTable& table) const {
    const std::string header = table.header();
    const std::string rule = '#' + std::string(std::max<std::size_t>(header.size() - 2, 51), '-') + '\n';
    std::string text =
        fmt::format("\n{}# Benchmarking {}{} \n", rule, table.groups > 1 ? "Multi-" : "", table.test.name);
    if (table.groups == 1) {
      text += fmt::format("# #processes = {} \n", table.ranks);
    } else {
      text += fmt::format("# ( {} groups of {} processes each running simultaneous ) \n", table.groups,
                          table.ranks);
      for (int group = 0; group < table.groups; ++group)
        text += fmt::format("# Group {:2}: {:5}\n# \n", group,
                            fmt::join(std::span(order_).subspan(group * table.ranks, table.ranks), ""));
    }
    if (const int waiting = job_ - table.groups * table.ranks; waiting > 0)
      text += fmt::format("# ( {} additional process{} waiting in MPI_Barrier)\n", waiting,
                          waiting > 1 ? "es" : "");
    text += rule;
    if (table.aggregates)
      text += fmt::format("#\n#    MODE: {}AGGREGATE \n#\n", *table.aggregates ? "" : "NON-");
    return text + header;
  }

  // Each rank of a group's first half is paired with one of its second.
  std::vector<int> order_for(const ImbTable& table) const {
    std::vector<int> order;
    for (int place = 0; place < table.groups * table.ranks; ++place) {
      const int within = place % table.ranks;
      order.push_back(order_[table.pairs_as_streams() == 1
                                 ? place
                                 : place - within + within / 2 + within % 2 * (table.ranks / 2)]);
    }
    return order;
  }

  Request request_of(const ImbTable& table, std::string_view name) const {
    Request request = request_for(name);
    const Benchmark& benchmark = *request.benchmarks.front();
    for (const auto& [axis, value] : table.test.axes) set_axis(request, axis, value);
    request.rank_order = order_for(table);
    request.ranks = {table.ranks};
    request.streams = {table.groups * table.pairs_as_streams()};
    if (benchmark.has(kCollective)) request.after_barrier = {true};
    if (benchmark.has(kRooted) && options_.rotates_root) request.roots = {kRotatingRoot};
    if (options_.is_cold) request.buffers = {"cold"};
    if (table.test.layout == ImbLayout::stream) request.windows = {options_.window};
    const std::string& datatype = benchmark.has(kReduces) ? options_.reduction_datatype : options_.datatype;
    if (datatype != "byte" && !benchmark.has(kOneElement))
      set_axis(request, "datatype", datatype_name(datatype));
    return request;
  }

  PeerManner manner_for(const ImbTable& table, std::uint64_t size) const {
    PeerManner manner{.longest_s = options_.longest_s, .back_to_back = !options_.synchronises};
    if (!options_.iterations) return manner;
    manner.iterations = *options_.iterations;
    if (table.aggregates == false)
      manner.iterations =
          options_.unaggregated_iterations.value_or(std::min<std::uint64_t>(manner.iterations, 100));
    if (options_.cuts_iterations && size > 0)
      manner.iterations = std::clamp<std::uint64_t>(options_.volume / size, 1, manner.iterations);
    manner.warm_up =
        options_.warms_up
            ? std::max<std::uint64_t>(manner.iterations / 10, std::min<std::uint64_t>(manner.iterations, 10))
            : 0;
    return manner;
  }

  void add_rows(const ImbTable& table) {
    const Benchmark& benchmark = table.benchmark();
    std::vector requests{request_of(table, table.test.benchmark)};
    if (table.test.layout == ImbLayout::passive) requests.push_back(request_of(table, "busy-target-put"));
    const std::uint64_t element = requests[0].datatypes.empty() ? 1 : requests[0].datatypes[0]->size;
    // IMB's size for these is one rank's part.
    const std::uint64_t parts = benchmark.name.starts_with("reduce-scatter") ? table.ranks : 1;
    for (const std::uint64_t size : benchmark.has(kSizeless)     ? std::vector<std::uint64_t>{0}
                                    : benchmark.has(kOneElement) ? std::vector<std::uint64_t>{4}
                                                                 : options_.sizes) {
      if (size > 0 && size < element) continue;
      const double needed_gb =
          static_cast<double>(size * (parts * blocks_in_buffer(benchmark, table.ranks) + 1)) / (1 << 30);
      if (needed_gb > options_.memory_gb.value_or(HUGE_VAL)) {
        sheet_.add_text(
            fmt::format("{:13} out-of-mem.; needed X={:8.3f} GB; use flag \"-mem X\"\n", size, needed_gb));
        continue;
      }
      for (Request& request : requests) {
        PeerManner manner = manner_for(table, size);
        request.sizes = {(size - size % element) * parts};
        // An aggregate's repetitions are the calls that are completed together.
        if (table.aggregates == true && manner.iterations > 0) {
          request.windows = {static_cast<int>(std::min<std::uint64_t>(manner.iterations, 65536))};
          manner.iterations = (manner.iterations - 1) / request.windows[0] + 1;
          manner.warm_up = std::min<std::uint64_t>(manner.warm_up, 1);
        }
        request.as_peer = manner;
      }
      sheet_.add_row(requests, [=](Sheet::Figures m) { return table.row(m, size - size % element); });
    }
  }

  const ImbOptions& options_;
  int job_;
  std::vector<int> order_;
  Sheet sheet_;
};

}  // namespace

Sheet sheet_of(const ImbOptions& options, int ranks) { return ImbSheetMaker(options, ranks).make(); }

}  // namespace fabmark
