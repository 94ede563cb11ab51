// A YAML file as a tree of texts with their lines. yaml-cpp's own tree drops repeated keys, reads
// 0100 as 64, and expands aliases without limit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gemmlab {

inline constexpr std::size_t kMostConfigBytes = std::size_t{256} << 10;
inline constexpr std::size_t kMostConfigDepth = 8;
inline constexpr std::size_t kMostConfigNodes = 100'000;  // aliases expanded

struct YamlNode {
  enum class Kind : std::uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::string text;
  int line = 1;
  std::size_t offset = 0;
  std::vector<YamlNode> children;  // in a map, keys and values take turns
};

// Throws InputError, starting with "name:line".
YamlNode parse_yaml(const std::string& text, const std::string& name);

}  // namespace gemmlab
