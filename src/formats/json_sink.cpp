#include "formats/json_sink.hpp"

namespace fabmark {
namespace {

// The calls of nlohmann::json_sax.
class SinkFiller {
 public:
  explicit SinkFiller(Sink root) : next_(root) {}

  const std::string& misfit() const { return misfit_; }

  bool null() {
    if (!open_.empty() && open_.back().is_list) set(scalar_ = nullptr);
    return true;
  }
  bool boolean(bool value) { return set(scalar_ = value); }
  bool number_integer(std::int64_t value) { return set(scalar_ = value); }
  bool number_unsigned(std::uint64_t value) { return set(scalar_ = value); }
  bool number_float(double value, const std::string& /*text*/) { return set(scalar_ = value); }
  bool string(const std::string& value) {
    text_.get_ref<std::string&>() = value;
    return set(text_);
  }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) { return start(false); }
  bool start_array(std::size_t /*size*/) { return start(true); }
  bool end_array() { return end(); }
  bool end_object() { return end(); }
  bool key(const std::string& name) {
    Container& object = open_.back();
    if (object.missing_key != nullptr && name == object.missing_key) object.missing_key = nullptr;
    next_ = object.sink.calls != nullptr ? object.sink.calls->member(object.sink.target, name) : Sink{};
    return true;
  }

  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& error) {
    throw UsageError("not valid JSON: {:.200}", error.what());
  }

 private:
  struct Container {
    Sink sink;
    bool is_list;
    const char* missing_key;
  };

  Sink take_next() {
    if (!open_.empty() && open_.back().is_list) {
      const Sink& list = open_.back().sink;
      return list.calls != nullptr ? list.calls->element(list.target) : Sink{};
    }
    if (next_.calls == nullptr || next_.calls->open == nullptr) return next_;
    const Sink inner = next_.calls->open(next_.target);
    return {inner.target, inner.calls, next_.name};
  }

  bool set(nlohmann::json& scalar) {
    const Sink sink = take_next();
    if (sink.calls == nullptr) return true;
    try {
      if (sink.calls->set == nullptr)
        throw UsageError("expected {}, not {}", sink.calls->expects, scalar.type_name());
      sink.calls->set(sink.target, scalar);
    } catch (const std::exception& error) {
      note_misfit(sink, error.what());
    }
    return true;
  }

  bool start(bool is_list) {
    constexpr std::size_t kDeepestNesting = 64;
    if (open_.size() == kDeepestNesting)
      throw UsageError("nested deeper than the limit of {} levels", kDeepestNesting);
    Sink sink = take_next();
    if (sink.calls != nullptr && (is_list ? sink.calls->element == nullptr : sink.calls->member == nullptr)) {
      note_misfit(sink,
                  fmt::format("expected {}, not {}", sink.calls->expects, is_list ? "a list" : "an object"));
      sink = {};
    }
    open_.push_back({sink, is_list, sink.calls != nullptr ? sink.calls->required_key : nullptr});
    return true;
  }

  bool end() {
    if (open_.back().missing_key != nullptr)
      note_misfit({}, fmt::format("one has no {}", open_.back().missing_key));
    open_.pop_back();
    return true;
  }

  // Only the outermost object's keys are read from here on, so a file of misfits fills no memory.
  void note_misfit(const Sink& sink, std::string_view cause) {
    if (misfit_.empty()) {
      for (const Container& container : open_) {
        if (container.sink.name != nullptr) misfit_ += fmt::format("{}: ", container.sink.name);
      }
      misfit_ += sink.name != nullptr ? fmt::format("{}: {}", sink.name, cause) : std::string(cause);
    }
    const auto outermost = std::ranges::find(open_, false, &Container::is_list);
    for (auto inner = outermost == open_.end() ? open_.begin() : outermost + 1; inner != open_.end(); ++inner)
      inner->sink = {};
  }

  std::vector<Container> open_;
  Sink next_;
  nlohmann::json scalar_;
  nlohmann::json text_ = "";
  std::string misfit_;
};

}  // namespace

std::string parse_into(Sink sink, std::string_view text) {
  SinkFiller filler(sink);
  nlohmann::json::sax_parse(text, &filler);
  return filler.misfit();
}

}  // namespace fabmark
