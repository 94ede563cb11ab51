#include "backends/cpu/watch/request_cost.hpp"

#include <bit>
#include <gemmlab/rounding.hpp>
#include <span>

namespace gemmlab::cpu {
namespace {

constexpr unsigned kSectorBytes = 32, kBanks = 32, kWordBytes = 4;

// The distinct aligned pieces of some size that some lanes touch.
class Pieces {
 public:
  Pieces(const Request& request, std::uint64_t lanes, unsigned piece_bytes) {
    for (lanes &= request.lanes; lanes != 0; lanes &= lanes - 1) {
      const Address address = request.addresses[std::countr_zero(lanes)];
      for (Address piece = address / piece_bytes; piece * piece_bytes < address + request.bytes;
           ++piece)
        numbers_[count_++] = piece;
    }
    std::sort(numbers_.begin(), numbers_.begin() + count_);
    count_ = std::unique(numbers_.begin(), numbers_.begin() + count_) - numbers_.begin();
  }

  [[nodiscard]] std::span<const Address> numbers() const { return {numbers_.data(), count_}; }

 private:
  std::array<Address, std::size_t{64} * 5> numbers_;  // 16 misaligned bytes lie in five words
  std::size_t count_ = 0;
};

// The commonest step from one of these lanes to the next that has another address.
std::int64_t stride_of(const Request& request, std::uint64_t lanes) {
  std::vector<std::int64_t> steps;
  lanes &= request.lanes;
  for (Address last = request.addresses[std::countr_zero(lanes)]; lanes != 0; lanes &= lanes - 1) {
    const Address next = request.addresses[std::countr_zero(lanes)];
    if (next != last) steps.push_back(static_cast<std::int64_t>(next - last));
    last = next;
  }
  return steps.empty() ? 0 : std::ranges::max(steps, {}, [&](std::int64_t step) {
    return std::ranges::count(steps, step);
  });
}

bool shares_in_pairs(const Request& request, std::uint64_t lanes, int partner_bit) {
  lanes &= request.lanes;
  for (int lane = 0; lane < 32; ++lane) {
    const int partner = lane ^ partner_bit;
    if ((lanes >> lane & lanes >> partner & 1) != 0 &&
        request.addresses[lane] != request.addresses[partner])
      return false;
  }
  return true;
}

// The most words that these lanes ask of one bank. Lanes that use one word share it.
int ways_of(const Request& request, std::uint64_t lanes) {
  std::array<int, kBanks> words_in_bank{};
  const Pieces words(request, lanes, kWordBytes);
  for (const Address word : words.numbers()) ++words_in_bank[word % kBanks];
  return std::ranges::max(words_in_bank);
}

// NVIDIA serves two phases of a read at once, if their lanes go in pairs and none conflict.
bool are_joined(const Request& request, std::uint64_t lanes, const Arch& arch) {
  return !arch.is_amd() && !request.writes && request.bytes > kWordBytes &&
         (shares_in_pairs(request, lanes, 1) || shares_in_pairs(request, lanes, 2)) &&
         ways_of(request, lanes) == 1;
}

std::uint64_t phase_of(int number, int lanes, const Request& request, const Arch& arch) {
  // AMD's ds_read_b128 serves lanes 0-3 with 20-23, 4-7 with 16-19, and so on.
  constexpr std::array<std::uint64_t, 4> kWideRead{0x00F0000F, 0x000F00F0, 0xF0000F00, 0x0F00F000};
  if (arch.is_amd() && !request.writes && request.bytes == 16)
    return kWideRead.at(number % 4) << (number / 4 * 32);
  return UINT64_MAX >> (64 - lanes) << (number * lanes);
}

}  // namespace

Requests global_cost(const Request& request) {
  const std::size_t sectors = Pieces(request, UINT64_MAX, kSectorBytes).numbers().size();
  const std::size_t values = Pieces(request, UINT64_MAX, request.bytes).numbers().size();
  const std::size_t least = std::min(sectors, ceil_div(values * request.bytes, kSectorBytes));
  const auto factor = static_cast<int>(sectors / least);
  return {1, sectors, least, factor, factor > 1 ? stride_of(request, UINT64_MAX) : 0};
}

Requests shared_cost(const Request& request, const Arch& arch) {
  Requests cost{.count = 1};
  // The banks serve a wave in phases, and only the lanes of one phase can conflict. A phase has as
  // many lanes as ask for 128 bytes.
  const int lanes = static_cast<int>(kBanks * kWordBytes / std::max(request.bytes, kWordBytes));
  const int phases = arch.wave / lanes;
  for (int number = 0; number < phases; ++number) {
    std::uint64_t phase = phase_of(number, lanes, request, arch);
    if (number % 2 == 0 && phases > 1 && are_joined(request, phase | phase << lanes, arch))
      phase |= phase_of(++number, lanes, request, arch);
    if ((phase & request.lanes) == 0) continue;
    const int ways = ways_of(request, phase);
    cost += {0, static_cast<std::uint64_t>(ways), 1, ways,
             ways > std::max(1, cost.worst_factor) ? stride_of(request, phase) : 0};
  }
  return cost;
}

}  // namespace gemmlab::cpu
