#include "cli/stand_in/omb_options.hpp"
#include "formats/logs/names.hpp"
#include "measure/peer_tally.hpp"
#include "model/text.hpp"

// OMB 7.4's output.
namespace fabmark {
namespace {

constexpr int kOmbWidth = 18;
constexpr std::string_view kOmbVersion = " Test v7.4\n";

struct OmbColumn {
  std::string heading;
  std::function<std::string(Sheet::Figures)> cell;
  int width = kOmbWidth;
};

OmbColumn omb_number(std::string heading, std::function<double(Sheet::Figures)> value) {
  return {std::move(heading),
          [value = std::move(value)](Sheet::Figures m) { return fmt::format("{:.2f}", value(m)); }};
}

OmbColumn omb_figure(std::string heading, const std::string& name, std::size_t point = 0) {
  return omb_number(std::move(heading), [=](Sheet::Figures m) { return m[point].figures.at(name); });
}

// OMB divides by the senders' mean time.
double omb_bandwidth(const Measurement& m, const std::string& time = rank_figure("mean")) {
  return m.bandwidth_mb_s.value_or(0) * m.time_us.value_or(0) / m.figures.at(time);
}

double omb_rate(const Measurement& m) { return omb_bandwidth(m) * 1e6 / static_cast<double>(m.point.bytes); }

// The first point computes during the call, and the second does not.
std::vector<OmbColumn> omb_overlap_columns(bool is_full) {
  std::vector columns{omb_figure("Overall(us)", rank_figure("mean")),
                      omb_figure("Compute(us)", "computing_us")};
  if (is_full) {
    columns.insert(columns.end(),
                   {omb_figure("Coll. Init(us)", "start_call_us"),
                    omb_figure("MPI_Test(us)", "test_calls_us"), omb_figure("MPI_Wait(us)", "wait_call_us")});
  }
  columns.push_back(omb_figure("Pure Comm.(us)", rank_figure("mean"), 1));
  if (is_full) {
    columns.insert(columns.end(), {omb_figure("Min Comm.(us)", rank_figure("fastest"), 1),
                                   omb_figure("Max Comm.(us)", rank_figure("slowest"), 1)});
  }
  columns.push_back(omb_number("Overlap(%)", [](Sheet::Figures m) {
    const double exposed = m[0].figures.at(rank_figure("mean")) - m[0].figures.at("computing_us");
    return std::clamp(100 * (1 - exposed / m[1].figures.at(rank_figure("mean"))), 0.0, 100.0);
  }));
  return columns;
}

std::vector<OmbColumn> omb_columns(const OmbOptions& options) {
  std::vector<OmbColumn> columns;
  if (options.overlaps()) {
    columns = omb_overlap_columns(options.is_full);
  } else if (options.is_stream()) {
    const bool has_pairs = options.name == "mbw_mr";
    columns.push_back(
        omb_number(has_pairs ? "MB/s" : "Bandwidth (MB/s)", [](auto m) { return omb_bandwidth(m[0]); }));
    if (has_pairs && options.prints_rate)
      columns.push_back(omb_number("Messages/s", [](auto m) { return omb_rate(m[0]); }));
  } else {
    columns.push_back(
        omb_figure(options.is_one_sided() ? "Latency (us)" : "Avg Latency(us)", rank_figure("mean")));
    if (options.is_full) {
      columns.insert(
          columns.end(),
          {omb_figure("Min Latency(us)", rank_figure("fastest")),
           omb_figure("Max Latency(us)", rank_figure("slowest")),
           {"Iterations", [](auto m) { return fmt::to_string(m[0].operations.value_or(0)); }, 12}});
    }
  }
  if (options.validates) columns.push_back({"Validation", [](auto /*figures*/) { return "Pass"; }});
  for (const double percent : options.percentiles) {
    // As in OMB, a high percentile of bandwidth is the fast end.
    columns.push_back(
        options.is_stream()
            ? omb_number(fmt::format("P{:g} Tail BW(MB/s)", percent),
                         [=](auto m) { return omb_bandwidth(m[0], percentile_figure(100 - percent)); })
            : omb_figure(fmt::format("P{:g} Tail Lat(us)", percent), percentile_figure(percent)));
  }
  if (options.request.own.contains("layout"))
    columns.push_back({"Transmit Size", [](auto m) { return fmt::to_string(m[0].point.bytes); }});
  return columns;
}

std::string omb_subject(const OmbOptions& options) {
  static const std::map<std::string_view, std::string_view> subjects{
      {"latency", " Latency"},
      {"bw", " Bandwidth"},
      {"bibw", " Bi-Directional Bandwidth"},
      {"bw_fan_in", " Bandwidth"},
      {"bw_fan_out", " Bandwidth"},
      {"latency_mt", " Multi-threaded Latency"},
      {"latency_mp", " Multi-process Latency"},
      {"partitioned_latency", " Partitioned Latency"},
      {"multi_lat", " Multi Latency"},
      {"mbw_mr", " Multiple Bandwidth / Message Rate"},
      {"put_latency", "_Put Latency"},
      {"get_latency", "_Get latency"},
      {"put_bw", "_Put Bandwidth"},
      {"get_bw", "_Get Bandwidth"},
      {"put_bibw", "_Put Bi-directional Bandwidth"},
      {"acc_latency", "_Accumulate latency"},
      {"get_acc_latency", "_Get_accumulate latency"},
      {"fop_latency", "_Fetch_and_op latency"},
      {"cas_latency", "_Compare_and_swap latency"}};
  const char* const persistent = options.mode == Mode::persistent ? " Persistent" : "";
  if (!options.is_collective()) return fmt::format("{}{}", subjects.at(options.name), persistent);
  const bool has_neighbours = options.name.starts_with("neighbor_");
  std::string call = options.name == "bcast" ? "broadcast" : options.name.substr(has_neighbours ? 9 : 0);
  call[0] = static_cast<char>(std::toupper(call[0]));
  if (call.starts_with("Alltoall") && !has_neighbours)
    call = fmt::format("All-to-All{}{}", call.substr(8),
                       options.overlaps() && call.size() == 8 ? "" : " Personalized Exchange");
  return fmt::format("{}{} {}{} Latency", options.overlaps() ? " Non-blocking" : "",
                     has_neighbours ? " Neighborhood" : "", call, persistent);
}

std::string omb_heading(const OmbOptions& options, int pairs) {
  static const std::map<std::string_view, std::string_view> calls{{"create", "create"},
                                                                  {"allocate", "allocate"},
                                                                  {"dynamic", "create_dynamic"},
                                                                  {"flush", "flush"},
                                                                  {"flush-local", "flush_local"},
                                                                  {"lock", "lock/unlock"},
                                                                  {"lock-all", "lock_all/unlock_all"},
                                                                  {"fence", "fence"},
                                                                  {"pscw", "post/start/complete/wait"}};
  static const std::map<std::string_view, std::string_view> places{
      {"H", "HOST (H)"}, {"D", "DEVICE (D)"}, {"MH", "MANAGED (MH)"}, {"MD", "MANAGED (MD)"}};
  std::string text;
  if (options.name == "latency_mt" || options.name == "latency_mp") {
    const std::vector<std::string_view> sides = split(options.chosen.begin()->second, ':');
    text = options.name == "latency_mt"
               ? fmt::format("# Number of Sender threads: {} \n# Number of Receiver threads: {}\n", sides[0],
                             sides[1])
               : fmt::format(
                     "# Number of forked processes in sender: {}\n# Number of forked processes in receiver: "
                     "{}\n",
                     sides[0], sides[1]);
  }
  if (!options.is_one_sided() && options.name != "mbw_mr") text += '\n';
  std::string subject = omb_subject(options);
  subject.insert(subject.find(' '), options.device.empty()     ? ""
                                    : options.device == "cuda" ? "-CUDA"
                                                               : "-MANAGED");
  text += fmt::format("# OSU MPI{}{}{}\n", subject, kOmbVersion, kProducedBy);
  if (options.is_one_sided()) {
    text += fmt::format("# Window creation: MPI_Win_{}\n# Synchronization: MPI_Win_{}\n",
                        calls.at(options.chosen.at("creation")), calls.at(options.chosen.at("sync")));
  }
  if (!options.device.empty() && !options.places.empty()) {
    text += fmt::format("# Send Buffer on {} and Receive Buffer on {}\n", places.at(options.places[0]),
                        places.at(options.places[1]));
  }
  if (options.name == "mbw_mr") {
    text += fmt::format("# [ pairs: {} ] [ window size: {} ]\n", pairs,
                        options.varies_window ? "varied" : fmt::to_string(options.window));
  }
  if (options.varies_window) text += "\n# Uni-directional Bandwidth (MB/sec)\n";
  if (options.overlaps()) text += "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n";
  return text;
}

class OmbTables {
 public:
  OmbTables(const OmbOptions& options, int ranks, Sheet& sheet)
      : options_(options), ranks_(ranks), sheet_(sheet) {}

  void add(const std::string& datatype) {
    const Benchmark& benchmark = options_.benchmark();
    request_ = options_.request;
    // OMB pairs each rank of the first half with one of the second.
    if (benchmark.grouping == Grouping::pairs) request_.rank_order = Placement::first_ranks(ranks_);
    const bool only_moves = !benchmark.has(kReduces) && !benchmark.has(kOneElement);
    element_ = datatype == "mpi_char" ? 1 : 4;
    if (!benchmark.has(kSizeless)) {
      if (element_ > 1 || !only_moves) set_axis(request_, "datatype", datatype_name(datatype.substr(4)));
      sheet_.add_text(fmt::format("# Datatype: {}.\n", upper_case(datatype)));
    }
    if (!options_.varies_window) return add_table();
    add_window_grid([](const Measurement& m) { return omb_bandwidth(m); });
    if (!options_.prints_rate) return;
    sheet_.add_text("\n# Message Rate Profile\n");
    add_window_grid(omb_rate);
  }

 private:
  std::vector<std::uint64_t> sizes() const {
    const Benchmark& benchmark = options_.benchmark();
    if (benchmark.has(kSizeless)) return {0};
    if (benchmark.has(kOneElement)) return {element_};
    const std::uint64_t most = std::min(
        options_.most_size, options_.memory_limit.value_or(UINT64_MAX) / blocks_in_buffer(benchmark, ranks_));
    std::vector<std::uint64_t> all;
    for (std::uint64_t size = options_.least_size; size <= most; size *= 2) {
      if (options_.transmitted(size, element_) > 0) all.push_back(size);
    }
    return all;
  }

  Request point(std::uint64_t size, int window) const {
    Request one = request_;
    one.sizes = {options_.transmitted(size, element_)};
    if (options_.is_stream()) one.windows = {window};
    one.validates_all = {options_.validates};
    // OMB's own counts, which serve where the flags ask for some count and do not give it.
    const bool is_large = size > 8192;
    const std::uint64_t usual = options_.is_stream()
                                    ? (is_large ? 20 : 100)
                                    : (is_large ? 100 : 1000) * (options_.is_collective() ? 1 : 10);
    const std::uint64_t usual_warm_up = options_.is_stream() ? usual / 10 : is_large ? 10 : 100;
    PeerManner manner{.iterations = options_.iterations.value_or(options_.percentiles.empty() ? 0 : usual)};
    manner.warm_up = options_.warm_up.value_or(manner.iterations > 0 ? usual_warm_up : 0);
    for (const double percent : options_.percentiles)
      manner.percentiles.push_back(options_.is_stream() ? 100 - percent : percent);
    manner.times_calls_apart = options_.is_full;
    one.as_peer = manner;
    return one;
  }

  void add_table() {
    const std::vector<OmbColumn> columns = omb_columns(options_);
    const bool has_size = !options_.benchmark().has(kSizeless);
    const auto line = [columns, has_size](const std::string& first, const auto& cell_of) {
      std::string text = has_size ? fmt::format("{:<10}", first) : "";
      for (const OmbColumn& column : columns) {
        const int width = !text.empty() ? column.width : column.heading.starts_with("Overall") ? 13 : 17;
        // A blank, however long the figure.
        text += fmt::format(" {:>{}}", cell_of(column), width - 1);
      }
      return text + '\n';
    };
    std::string header = line("# Size", [](const OmbColumn& column) { return column.heading; });
    header[0] = '#';
    sheet_.add_text(header);
    for (const std::uint64_t size : sizes()) {
      std::vector points{point(size, options_.window)};
      if (options_.overlaps()) points.emplace_back(point(size, options_.window)).own.erase("overlap");
      const auto failure = [](const OmbColumn& column) {
        return column.heading == "Validation" ? "Fail" : "0.00";
      };
      sheet_.add_row(
          std::move(points),
          [=](Sheet::Figures m) {
            return line(fmt::to_string(size), [&](const OmbColumn& column) { return column.cell(m); });
          },
          options_.validates ? line(fmt::to_string(size), failure) : "");
    }
  }

  void add_window_grid(double (*figure)(const Measurement&)) {
    constexpr std::array kWindows{1, 2, 4, 8, 16, 32, 64, 128};
    std::string header = "#      ";
    for (const int window : kWindows) header += fmt::format("  {:10}", window);
    sheet_.add_text(header + '\n');
    for (const std::uint64_t size : sizes()) {
      std::vector<Request> points;
      points.reserve(kWindows.size());
      for (const int window : kWindows) points.push_back(point(size, window));
      sheet_.add_row(std::move(points), [=](Sheet::Figures row) {
        std::string text = fmt::format("{:<7}", size);
        for (const Measurement& m : row) text += fmt::format("  {:10.2f}", figure(m));
        return text + '\n';
      });
    }
  }

  const OmbOptions& options_;
  int ranks_;
  Sheet& sheet_;
  Request request_;
  std::uint64_t element_ = 1;
};

}  // namespace

Sheet sheet_of(const OmbOptions& options, int ranks) {
  Sheet sheet;
  if (options.benchmark().name == "init") {
    const bool greets = options.name == "hello";
    sheet.add_text(
        fmt::format("# OSU MPI {}{}{}\n", greets ? "Hello World" : "Init", kOmbVersion, kProducedBy));
    sheet.add_row({options.request}, [=](Sheet::Figures m) {
      if (greets) return fmt::format("This is a test with {} processes\n", ranks);
      return fmt::format("nprocs: {}, min: {:.0f} ms, max: {:.0f} ms, avg: {:.0f} ms\n", ranks,
                         m[0].figures.at("fastest_rank_us") / 1e3, m[0].time_us.value_or(0) / 1e3,
                         m[0].time_rank_mean_us.value_or(0) / 1e3);
    });
    return sheet;
  }
  sheet.add_text(
      omb_heading(options, options.request.pairs.empty() ? ranks / 2 : options.request.pairs.front()));
  for (const std::string& datatype : options.datatypes) OmbTables(options, ranks, sheet).add(datatype);
  return sheet;
}

}  // namespace fabmark
