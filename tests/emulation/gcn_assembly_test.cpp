// Runs matmul_gcn's assembly on a small interpreter that is strict about wait counts.
#include <gmock/gmock.h>

#include <deque>
#include <iterator>
#include <map>
#include <sstream>

#include "gemm/integer/gcn/dot_product.hpp"

namespace {

using Words = std::vector<std::string>;

// One lane. A load's value reaches its register only when a wait covers it.
class Lane {
 public:
  explicit Lane(std::string text) {
    std::ranges::replace(text, ',', ' ');
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      program_.emplace_back(std::istream_iterator<std::string>(words),
                            std::istream_iterator<std::string>());
    }
  }

  // `memory` is addressed in bytes, from 0.
  unsigned dot_product(const std::vector<unsigned>& memory, unsigned a, unsigned b, unsigned b_step,
                       unsigned count) {
    registers_ = {
        {"%[sum]", 0}, {"%[a]", a}, {"%[b]", b}, {"%[b_step]", b_step}, {"%[left]", count}};
    for (at_ = 0; at_ < program_.size(); ++at_) execute(program_[at_], memory);
    if (!in_flight_.empty()) throw std::runtime_error("a load outlives the assembly");
    return static_cast<unsigned>(registers_.at("%[sum]"));
  }

 private:
  std::uint64_t& settled(const std::string& name) {
    for (const auto& load : in_flight_) {
      if (load.first == name) throw std::runtime_error(name + " is used before its load returns");
    }
    return registers_[name];
  }
  std::uint64_t value(const std::string& word) {
    return word[0] == '%' ? settled(word) : std::stoul(word);
  }
  void jump_if(bool taken, const std::string& label) {
    if (taken) at_ = std::ranges::find(program_, Words{label + ":"}) - program_.begin();
  }

  void execute(const Words& words, const std::vector<unsigned>& memory) {
    const std::string& name = words[0];
    const auto source = [&](int i) { return value(words.at(i)); };
    if (name == "global_load_dword") {
      const unsigned long offset = words.size() > 4 ? std::stoul(words[4].substr(7)) : 0;
      settled(words[1]);
      in_flight_.emplace_back(words[1], memory.at((source(2) + offset) / 4));
    } else if (name == "s_waitcnt") {
      for (; in_flight_.size() > std::stoul(words[1].substr(6)); in_flight_.pop_front())
        registers_[in_flight_.front().first] = in_flight_.front().second;
    } else if (name == "v_lshl_add_u64") {
      settled(words[1]) = (source(2) << source(3)) + source(4);
    } else if (name == "v_mul_lo_u32") {
      settled(words[1]) = static_cast<unsigned>(source(2) * source(3));
    } else if (name == "v_add_u32" || name == "v_add3_u32") {
      settled(words[1]) =
          static_cast<unsigned>(source(2) + source(3) + (name == "v_add_u32" ? 0 : source(4)));
    } else if (name == "s_sub_u32") {
      scc_ = source(2) < source(3);
      settled(words[1]) = static_cast<unsigned>(source(2) - source(3));
    } else if (name == "s_cmp_lt_u32") {
      scc_ = source(1) < source(2);
    } else if (name == "s_branch" || name == "s_cbranch_scc0" || name == "s_cbranch_scc1") {
      jump_if(name == "s_branch" || scc_ == name.ends_with('1'), words[1]);
    } else if (!name.ends_with(':')) {
      throw std::runtime_error("unknown instruction " + name);
    }
  }

  std::vector<Words> program_;
  std::size_t at_ = 0;
  bool scc_ = false;
  std::map<std::string, std::uint64_t> registers_;
  std::deque<std::pair<std::string, unsigned>> in_flight_;
};

TEST(GcnAssembly, GivesTheDotProductForEveryRemainder) {
  constexpr unsigned kPitch = 3;
  for (unsigned k = 1; k <= 13; ++k) {
    std::vector<unsigned> memory(k + (k - 1) * kPitch + 1);  // so that a load too many throws
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = 0x9E3779B9U * (i + 1);
    unsigned expected = 0;
    for (unsigned i = 0; i < k; ++i) expected += memory[i] * memory[k + i * kPitch];
    EXPECT_EQ(Lane(GCN_DOT_PRODUCT).dot_product(memory, 0, 4 * k, 4 * kPitch, k), expected) << k;
  }
}

TEST(GcnAssembly, NeedsEachOfItsWaits) {
  const std::string text = GCN_DOT_PRODUCT;
  int waits = 0;
  for (std::size_t at = 0; (at = text.find("vmcnt(", at + 1)) != std::string::npos; ++waits) {
    std::string looser = text;
    ++looser[at + 6];
    EXPECT_THAT([&] { Lane(looser).dot_product(std::vector<unsigned>(10), 0, 20, 4, 5); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("before its load")));
  }
  EXPECT_EQ(waits, 5);
}

}  // namespace
