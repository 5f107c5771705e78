#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabmark {

// Columns padded to their widest cell. A column with no cell below its heading is left out.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string heading;
    Align align = Align::right;
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // `remark` follows the cells, and may run across the columns that the row leaves empty.
  void add_row(std::vector<std::string> cells, std::string_view remark = {});
  std::string text() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string remark;
  };

  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

}  // namespace fabmark
