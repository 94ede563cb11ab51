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

// This also limits the number of values of one key.
inline constexpr std::size_t kMostCases = 100'000;

// Splits at commas, and refuses what may be one number with a thousands separator. In a file, lists
// have spaces, so `16,384` is refused. On a command line they have none, so only a group with a
// leading zero, as in `4,096`, is refused.
Items split_list(const Item& item, bool in_file);

double parse_number(const Item& item, std::string_view key);
std::int64_t parse_integer(const Item& item, std::string_view key, std::int64_t least,
                           std::int64_t most);
// Takes ranges too: `256..4096..256` and `256..8192*2`.
std::vector<int> parse_integers(const Items& items, std::string_view key, int least, int most);
std::array<int, 3> parse_shape(const Item& item);
// true or false, in any of YAML's spellings, or 1 or 0.
bool parse_switch(const Item& item, std::string_view key);
// Returns the name in lower case.
std::string parse_param_name(const Item& item);
std::string parse_choice(const Item& item, std::string_view key, const Strings& choices);
const Item& only_item(const Items& items, std::string_view key);

}  // namespace gemmlab
