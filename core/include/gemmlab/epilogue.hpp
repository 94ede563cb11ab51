// What turns a finished sum into an entry of C.
#pragma once

namespace gemmlab {

template <class Sum>
struct Epilogue {
  Sum alpha = 1, beta = 0;

  template <class Operands>
  static constexpr Epilogue of(const Operands& g) {
    return {g.alpha, g.beta};
  }

  // If not, C may hold anything, and the old value of `entry` does not matter.
  [[nodiscard]] constexpr bool reads_c() const { return beta != 0; }

  // `sum` may also be a vector of sums.
  template <class Value, class Entry>
  constexpr void operator()(const Value& sum, Entry& entry) const {
    reads_c() ? finish<true, true>(sum, entry) : finish<true, false>(sum, entry);
  }

  // For many entries at once. It calls `use` with a functor that does the same with no test, and
  // with no more arithmetic than these scalars need.
  template <class Use>
  constexpr void with_cheapest_form(Use use) const {
    if (reads_c()) {
      use([&](Sum sum, auto& entry) { finish<true, true>(sum, entry); });
    } else if (alpha != 1) {
      use([&](Sum sum, auto& entry) { finish<true, false>(sum, entry); });
    } else {
      use([&](Sum sum, auto& entry) { finish<false, false>(sum, entry); });
    }
  }

 private:
  template <bool Scales, bool Adds, class Value, class Entry>
  constexpr void finish(const Value& sum, Entry& entry) const {
    Value result = sum;
    if constexpr (Scales) result = alpha * result;
    if constexpr (Adds) result = result + beta * static_cast<Value>(entry);
    entry = static_cast<Entry>(result);
  }
};

}  // namespace gemmlab
