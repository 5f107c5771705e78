#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "formats/fields.hpp"
#include "model/error.hpp"

// Where a JSON parser's events go, so that a file becomes the model without a tree in between.
namespace fabmark {

struct Sink;

// A call that is null refuses that kind of value.
struct SinkCalls {
  const char* expects;
  void (*set)(void* target, nlohmann::json& scalar) = nullptr;
  Sink (*member)(void* target, const std::string& key) = nullptr;
  Sink (*element)(void* target) = nullptr;
  Sink (*open)(void* target) = nullptr;  // first, unless the value is null
  const char* required_key = nullptr;
};

// One without calls takes anything, and keeps nothing.
struct Sink {
  void* target = nullptr;
  const SinkCalls* calls = nullptr;
  const char* name = nullptr;
};

template <class T>
Sink sink_for(T& target, const char* name = nullptr);

// No number but a named figure is negative, and the library would wrap or cut one that does not fit.
template <class T>
void set_number(T& target, const nlohmann::json& scalar) {
  const double number = scalar.is_number() ? scalar.get<double>() : -1;
  const bool fits = std::is_floating_point_v<T> || (number == std::floor(number) &&
                                                    number < std::ldexp(1.0, std::numeric_limits<T>::digits));
  if (number < 0 || !fits) throw UsageError("{:.40} is not a valid number here", scalar.dump());
  scalar.get_to(target);
}

template <class T>
inline constexpr SinkCalls kPlainCalls{
    "a plain value", [](void* target, nlohmann::json& scalar) { scalar.get_to(*static_cast<T*>(target)); }};

template <class T>
constexpr SinkCalls calls_for() {
  if constexpr (Record<T>) {
    const auto member = [](void* target, const std::string& key) {
      Sink found;
      fields(*static_cast<T*>(target), [&](std::string_view name, auto& value) {
        if (key == name) found = sink_for(value, name.data());
      });
      return found;
    };
    // A benchmark's name is empty for a log that does not give it.
    return {.expects = "an object",
            .member = member,
            .required_key = std::same_as<T, Measurement> ? "benchmark" : nullptr};
  } else if constexpr (Optional<T>) {
    return {.open = [](void* target) { return sink_for(static_cast<T*>(target)->emplace()); }};
  } else if constexpr (List<T>) {
    return {.expects = "a list",
            .element = [](void* target) { return sink_for(static_cast<T*>(target)->emplace_back()); }};
  } else if constexpr (requires { typename T::mapped_type; }) {
    return {.expects = "an object", .member = [](void* target, const std::string& key) {
              return Sink{&(*static_cast<T*>(target))[key], &kPlainCalls<typename T::mapped_type>};
            }};
  } else if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
    return {"a number",
            [](void* target, nlohmann::json& scalar) { set_number(*static_cast<T*>(target), scalar); }};
  } else {
    return kPlainCalls<T>;
  }
}

template <class T>
Sink sink_for(T& target, const char* name) {
  static constexpr SinkCalls kCalls = calls_for<T>();
  return {&target, &kCalls, name};
}

// Parses `text` into `sink`. Throws UsageError if it is not JSON. Returns why the first value that did not
// fit was left out, if there is one; a caller may know a better cause.
std::string parse_into(Sink sink, std::string_view text);

}  // namespace fabmark
