// Files of JSON objects, as an array or one on each line.
#pragma once

#include <functional>

#include "support/files.hpp"
#include "support/json.hpp"

namespace gemmlab {

// It is read only once, so it may be a pipe.
struct JsonFile {
  explicit JsonFile(fs::path its_path)
      : path(std::move(its_path)), text(read_text_file(path, SIZE_MAX, true)) {}

  // Gives each object and its text to `unpack`, perhaps on several threads. An InputError from that
  // gets the object's place. A torn last line is left out, with a warning.
  template <class Unpack>
  [[nodiscard]] auto unpacked(Unpack unpack) const {
    std::vector<std::invoke_result_t<Unpack, Json, std::string_view>> all;
    visit([&](std::size_t count) { all.resize(count); },
          [&](std::size_t at, const Json& object, std::string_view line) {
            all[at] = unpack(object, line);
          });
    return all;
  }

  fs::path path;
  std::string text;

 private:
  using Take = std::function<void(std::size_t at, const Json& object, std::string_view line)>;
  using MakeRoom = std::function<void(std::size_t count)>;
  void visit(const MakeRoom& make_room, const Take& take) const;
  void visit_array(const MakeRoom& make_room, const Take& take) const;
  void visit_lines(const MakeRoom& make_room, const Take& take) const;
};

}  // namespace gemmlab
