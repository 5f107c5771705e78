#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/comparison.hpp"
#include "formats/output_file.hpp"

namespace fabmark {

// What an SVG file shows. A page shows all.
enum class Figure { latency, bandwidth, map };

// An .html page or an .svg figure, as the file's name says. Failures throw UsageError.
class FigureOutput {
 public:
  // Checks, before any work is done, that `path` has a known ending, can be written and is none of `inputs`.
  FigureOutput(const std::string& path, std::span<const std::string> inputs);

  // `comparison` may be null. With no `figure`, an SVG file shows the map if there is a comparison, and
  // otherwise what each benchmark is there to measure.
  void write(std::span<const Contender> sources, const Comparison* comparison,
             std::optional<Figure> figure = std::nullopt) const;

  bool is_page() const { return is_page_; }
  const std::string& name() const { return file_.name(); }

 private:
  bool is_page_;
  OutputFile file_;
};

}  // namespace fabmark
