#include "formats/result_json.hpp"

#include <nlohmann/json.hpp>

#include "formats/json_sink.hpp"
#include "model/text.hpp"

namespace fabmark {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormatName = "fabmark-result";

// A result as it is stored. What says which kind of file it is must be readable in any version.
struct Document {
  std::string format;
  std::optional<double> version;
  Result result;
};

void fields(Document& document, auto&& visit) {
  visit("format", document.format);
  visit("version", document.version);
  fields(document.result, visit);
}

template <class T>
Json encode(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    fields(value, [&](const char* name, const auto& member) {
      if (Json encoded = encode(member); !encoded.is_null()) object[name] = std::move(encoded);
    });
    return object;
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& element : value) array.push_back(encode(element));
    return array;
  } else {
    return value;
  }
}

// One line for each point, rank and sample: small, and easy to read, grep and diff.
void print(const Json& json, std::size_t depth, std::string& text) {
  const auto compact = [](const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  if (!json.is_structured() || json.empty() || (json.is_array() && !json.front().is_object())) {
    text += compact(json);
    return;
  }
  text += json.is_array() ? '[' : '{';
  const char* separator = "\n";
  for (auto item = json.begin(); item != json.end(); ++item) {
    text.append(std::exchange(separator, ",\n")).append(2 * depth + 2, ' ');
    if (json.is_array()) {
      text += compact(*item);
    } else {
      text += compact(item.key()) + ": ";
      print(*item, depth + 1, text);
    }
  }
  text.append("\n").append(2 * depth, ' ') += json.is_array() ? ']' : '}';
}

void check_format(const Document& document) {
  if (document.format != kFormatName) throw UsageError("not a fabmark result");
  if (document.version.value_or(0) == 0) throw UsageError("its version is missing or not a number");
  if (document.version != kResultFormatVersion) {
    throw UsageError("it has format version {:g} and this fabmark reads version {}; use a newer fabmark",
                     document.version.value_or(0), kResultFormatVersion);
  }
}

void check_links(const Result& result) {
  const auto hosts = result.links.empty() ? 0 : std::ssize(result.circumstances.hosts());
  for (const Link& link : result.links) {
    if (std::max(link.from, link.to) >= hosts || link.from == link.to)
      throw UsageError("links: {} and {} are not two of the run's {} hosts", link.from, link.to, hosts);
  }
}

}  // namespace

std::string to_json_text(const Result& result) {
  Json document{{"format", kFormatName}, {"version", kResultFormatVersion}};
  Json body = encode(result);
  for (auto item = body.begin(); item != body.end(); ++item) document[item.key()] = std::move(*item);
  std::string text;
  print(document, 0, text);
  return text + '\n';
}

std::vector<Result> results_from_json_text(std::string_view text) {
  std::vector<Document> documents;
  const std::string misfit = parse_into(
      trim(text).starts_with('[') ? sink_for(documents) : sink_for(documents.emplace_back()), text);
  if (documents.empty()) throw UsageError("not a fabmark result");
  std::ranges::for_each(documents, check_format);
  if (!misfit.empty()) throw UsageError("{}", misfit);
  std::vector<Result> results;
  results.reserve(documents.size());
  for (Document& document : documents) check_links(results.emplace_back(std::move(document.result)));
  return results;
}

}  // namespace fabmark
