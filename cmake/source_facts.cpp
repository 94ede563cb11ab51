// Tells the build about variant files, through the runner's own reader of tags and its own hash.
//   source_facts tags FILE NAME...     the values of those tags, as a CMake list
//   source_facts hash FILE HEADER...   the hash of that code
#include <fstream>
#include <iostream>

#include "../core/support/fingerprint.hpp"
#include "../core/support/tags.hpp"

namespace {

std::string content_of(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("usage: source_facts tags|hash FILE ...");
  const std::string text = content_of(argv[2]);
  std::vector<std::string> rest(argv + 3, argv + argc);
  if (std::string(argv[1]) == "tags") {
    const std::vector<gemmlab::Tag> tags = gemmlab::read_tags(text);
    for (const std::string& name : rest) std::cout << gemmlab::tag_value(tags, name) << ';';
  } else {
    for (std::string& header : rest) header = content_of(header);
    std::cout << gemmlab::content_hash(text, rest);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
