#include "formats/csv.hpp"

#include "formats/fields.hpp"
#include "formats/values.hpp"
#include "model/links.hpp"

namespace fabmark {

std::string to_csv(std::span<const NamedResult> results) {
  static const Measurement kBlank;
  struct Row {
    const Measurement* measurement = &kBlank;
    std::string_view file;
  };
  std::vector<Row> rows;
  std::vector<std::vector<Measurement>> links;
  for (const auto& [file, result] : results) {
    for (const Measurement& measurement : result.measurements) rows.push_back({&measurement, file});
    for (const Measurement& link : links.emplace_back(link_points(result))) rows.push_back({&link, file});
  }
  return csv_table(rows, [](const Row& row, auto&& visit) {
    fields(*row.measurement, [&]<class Member>(const char* name, const Member& member) {
      if constexpr (std::is_same_v<Member, std::vector<double>>) {
        visit("rounds", member.empty() ? std::nullopt : std::optional(member.size()));
      } else if constexpr (std::is_same_v<Member, std::optional<Stall>>) {
        visit("stall_cause", member ? member->cause : "");
        visit("stall_length_us", member ? std::optional(member->length_us) : std::nullopt);
        visit("stall_frequency", member ? std::optional(member->frequency) : std::nullopt);
      } else {
        visit(name, member);
      }
    });
    visit("file", row.file);
  });
}

}  // namespace fabmark
