// The one hash. It needs only the standard library, since the build's own tool uses it too.
#pragma once

#include <array>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace gemmlab {

// 32 hexadecimal digits that change with the text. Not for use against an adversary.
inline std::string fingerprint(std::string_view text) {
  // FNV-1a with 128 bits, folded so that the first digits depend on the last bytes too.
  __uint128_t hash = __uint128_t{0x6C62272E07BB0142} << 64 | 0x62B821756295C58D;
  for (const unsigned char byte : text) hash = (hash ^ byte) * (__uint128_t{1} << 88 | 0x13B);
  const auto low = static_cast<std::uint64_t>(hash);
  std::array<char, 33> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64 "%016" PRIx64,
                static_cast<std::uint64_t>(hash >> 64) ^ low, low);
  return digits.data();
}

// The hash that records hold for a text and the headers that it includes. Stored results are
// matched by it, so it must not change.
inline std::string content_hash(std::string text, const std::vector<std::string>& headers = {}) {
  for (const std::string& header : headers) text += fingerprint(header);
  return fingerprint(text).substr(0, 16);
}

}  // namespace gemmlab
