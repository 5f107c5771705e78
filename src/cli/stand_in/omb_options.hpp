#pragma once

#include "cli/stand_in/translation.hpp"

namespace fabmark {

// The command line of one of OMB's programs. Throws UsageError.
struct OmbOptions {
  OmbOptions(std::string_view program, const std::vector<std::string>& arguments);
  Request outline() const;

  const Benchmark& benchmark() const { return *request.benchmarks.front(); }
  bool is_stream() const { return benchmark().has(kWindowed); }
  bool is_collective() const { return benchmark().has(kCollective); }
  bool is_one_sided() const { return benchmark().has(kOneSided); }
  bool overlaps() const { return mode == Mode::nonblocking; }
  // What one message of a printed size holds.
  std::uint64_t transmitted(std::uint64_t size, std::uint64_t element) const;

  std::string help;  // if that is all that was asked for
  std::string name;  // without "osu_" and what gives the mode
  Mode mode = Mode::blocking;
  Request request;  // without size, datatype and window

  std::uint64_t least_size = 1;
  std::uint64_t most_size = 0;
  bool has_own_sizes = false;
  std::optional<std::uint64_t> memory_limit;
  std::optional<std::uint64_t> iterations;
  std::optional<std::uint64_t> warm_up;
  std::vector<std::string> datatypes{"mpi_char"};
  static constexpr int kUsualWindow = 64;
  int window = kUsualWindow;
  bool varies_window = false;
  bool prints_rate = true;
  bool is_full = false;
  bool validates = false;
  std::vector<double> percentiles;
  std::string device;                         // "cuda", "managed" or empty
  std::vector<std::string> places;            // H, D, MH or MD for each side, where given
  std::map<std::string, std::string> chosen;  // by axis, what the heading names

 private:
  void read_program(std::string_view program);
  void read_flag(char flag, const std::string& value);
  void read_sizes(const std::string& value);
  void read_layout(const std::string& value);
  void read_places();

  std::uint64_t stride_ = 1;
  std::uint64_t block_ = 1;
  std::optional<std::uint64_t> indexed_elements_;
};

Sheet sheet_of(const OmbOptions& options, int ranks);

}  // namespace fabmark
