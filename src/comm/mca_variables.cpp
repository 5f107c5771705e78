#include "comm/mca_variables.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "comm/control_variables.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

// Functions and constants of opal/mca/base/mca_base_var.h, which are the same in Open MPI 4 to 6.
struct McaRegistry {
  static constexpr int kSourceDefault = 0;
  static constexpr int kDumpParsable = 1;

  template <class Function>
  static Function* find_symbol(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  using GetValue = int(int index, void** storage, int* source, const char** source_file);
  using Dump = int(int index, char*** lines, int format);
  using FindByName = int(const char* name, int* index);

  int (*get_count)() = find_symbol<int()>("mca_base_var_get_count");
  FindByName* find_by_name = find_symbol<FindByName>("mca_base_var_find_by_name");
  GetValue* get_value = find_symbol<GetValue>("mca_base_var_get_value");
  Dump* dump = find_symbol<Dump>("mca_base_var_dump");

  bool is_exported() const {
    return get_count != nullptr && find_by_name != nullptr && get_value != nullptr && dump != nullptr;
  }
};

struct McaVariable {
  std::string name;
  std::string value;
  bool is_synonym = false;
};

bool is_address_mapped(const void* address) {
  const auto page_size = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(address) / page_size * page_size;
  return msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0;
}

std::optional<McaVariable> dump_mca_variable(const McaRegistry& registry, int index) {
  // A variable can stay registered after the shared object that holds its storage was unloaded.
  void* storage = nullptr;
  if (registry.get_value(index, &storage, nullptr, nullptr) != 0 || !is_address_mapped(storage))
    return std::nullopt;
  char** output = nullptr;
  if (registry.dump(index, &output, McaRegistry::kDumpParsable) != 0 || output == nullptr)
    return std::nullopt;
  std::vector<std::string> lines;
  for (char** line = output; *line != nullptr; ++line) {
    lines.emplace_back(*line);
    std::free(*line);
  }
  std::free(static_cast<void*>(output));

  // The first line is mca:FRAMEWORK:COMPONENT:param:NAME:value:VALUE, with VALUE quoted if it has a colon.
  const std::vector<std::string_view> fields = split(lines.empty() ? std::string_view() : lines.front(), ':');
  if (fields.size() < 7 || fields[5] != "value") return std::nullopt;
  const std::string name(fields[4]);
  const std::string value_label = ":param:" + name + ":value:";
  std::string value = lines.front().substr(lines.front().find(value_label) + value_label.size());
  if (value.contains(':')) value = value.substr(1, value.size() - 2);
  const bool is_synonym = std::ranges::any_of(
      lines, [&](const std::string& line) { return line.contains(name + ":synonym_of:"); });
  return McaVariable{name, value, is_synonym};
}

}  // namespace

std::optional<std::string> read_mca_variable(const std::string& name) {
  const McaRegistry registry;
  if (!registry.is_exported()) return ControlVariables().read_text(name);
  int index = 0;
  if (registry.find_by_name(name.c_str(), &index) != 0) return std::nullopt;
  return dump_mca_variable(registry, index).transform([](const McaVariable& variable) {
    return variable.value;
  });
}

std::optional<std::map<std::string, std::string>> read_non_default_mca_variables() {
  const McaRegistry registry;
  if (!registry.is_exported()) return std::nullopt;
  std::map<std::string, std::string> values;
  for (int index = 0; index < registry.get_count(); ++index) {
    int source = McaRegistry::kSourceDefault;
    if (registry.get_value(index, nullptr, &source, nullptr) != 0 || source == McaRegistry::kSourceDefault)
      continue;
    if (const auto variable = dump_mca_variable(registry, index); variable && !variable->is_synonym)
      values.emplace(variable->name, variable->value);
  }
  return values;
}

}  // namespace fabmark
