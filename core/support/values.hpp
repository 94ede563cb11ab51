// Reads values as people type them. Each function throws InputError with the item's place.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/text.hpp"

namespace gemmlab {

struct Item {
  std::string text;
  std::string where;  // "file.yaml:3" or "--n", for messages
};

using Items = std::vector<Item>;

// Also the limit on the values of one key.
inline constexpr std::size_t kMostCases = 100'000;

// Splits at commas. In a file, where a list has spaces, `16,384` is refused as ambiguous. On a
// command line only `4,096` is, since lists are typed without them there.
Items split_list(const Item& item, bool in_file);

double parse_number(const Item& item, std::string_view key);
std::int64_t parse_integer(const Item& item, std::string_view key, std::int64_t least,
                           std::int64_t most);
// Takes ranges too: `256..4096..256` and `256..8192*2`.
std::vector<int> parse_integers(const Items& items, std::string_view key, int least, int most);
std::array<int, 3> parse_shape(const Item& item);
// true or false, in any of YAML's spellings, or 1 or 0.
bool parse_switch(const Item& item, std::string_view key);
// In lower case.
std::string parse_param_name(const Item& item);
std::string parse_choice(const Item& item, std::string_view key, const Strings& choices);
const Item& only_item(const Items& items, std::string_view key);

}  // namespace gemmlab
