#include "results/json_input.hpp"

#include <spdlog/spdlog.h>

#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gemmlab {
namespace {

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (line.find_first_not_of(" \t") != std::string_view::npos) lines.push_back(line);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return lines;
}

template <class Work>
void with_input_errors(Work work) try {
  work();
} catch (const Json::exception& error) {
  const std::string message = error.what();
  throw InputError("this is not a whole record: {}", message.substr(message.find("] ") + 2));
}

// Returns a discarded value if the text is not JSON. Throws InputError if it is nested too deeply,
// since copying or printing a value recurses. If there is a `take`, the elements of the outermost
// array go to it one at a time, and are not kept.
Json parse_json(std::string_view text, const std::function<void(const Json&)>& take = {}) {
  constexpr int kMostDepth = 64;
  const auto on_event = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > kMostDepth)
      throw InputError("its JSON is nested more than {} levels deep", kMostDepth);
    using Event = Json::parse_event_t;
    if (!take || depth != 1 || event == Event::object_start || event == Event::array_start)
      return true;
    take(value);
    return false;
  };
  return Json::parse(text, on_event, false);
}

}  // namespace

void JsonFile::visit(const MakeRoom& make_room, const Take& take) const {
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string::npos && text[first] == '[') return visit_array(make_room, take);
  visit_lines(make_room, take);
}

void JsonFile::visit_array(const MakeRoom& make_room, const Take& take) const {
  std::size_t done = 0;
  const auto take_next = [&](const Json& object) {
    make_room(done + 1);
    with_input_errors([&] { take(done, object, to_text(object)); });
    ++done;
  };
  try {
    if (parse_json(text, take_next).is_discarded())
      throw InputError(
          "this is not JSON; the file may be cut short, or hold a NaN or a stray comma");
  } catch (const InputError& error) {
    throw InputError("{}: record {}: {}", path.string(), done + 1, error.what());
  }
}

void JsonFile::visit_lines(const MakeRoom& make_room, const Take& take) const {
  std::vector<std::string_view> lines = lines_in(text);
  if (!lines.empty() && !text.ends_with('\n') && lines.back().starts_with('{') &&
      !Json::accept(lines.back())) {
    spdlog::warn("{}: its last line is cut short, and is left out", path.string());
    lines.pop_back();
  }
  make_room(lines.size());
  parallel_for(lines.size(), 10'000, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      try {
        const Json object = parse_json(lines[at]);
        if (object.is_discarded())
          throw InputError("this is not JSON; write the file with --format jsonl or json");
        with_input_errors([&] { take(at, object, lines[at]); });
      } catch (const InputError& error) {
        throw InputError("{}:{}: {}", path.string(),
                         1 + std::count(text.data(), &lines[at].front(), '\n'), error.what());
      }
    }
  });
}

}  // namespace gemmlab
