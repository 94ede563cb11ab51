// What turns a finished sum into an entry of C.
#pragma once

#include <gemmlab/operands.hpp>

namespace gemmlab {

struct NoFusion {};

// The bias and the activation of a product whose BiasOf type is T.
template <class T>
struct Fusion {
  using Value = SumOf<T>;  // in which they are applied, even if a kernel sums in a wider type

  const void* bias = nullptr;
  int first = 0, row_step = 0, column_step = 0;  // in the bias
  bool is_bias_wide = false;                     // it has the type of the sums
  Activation activation = Activation::kNone;

  template <class Operands>
  static constexpr Fusion of(const Operands& g) {
    constexpr ElementType kOwn = ElementType::of<T>();
    return {g.bias.start,
            0,
            static_cast<int>(g.bias.row_stride),
            static_cast<int>(g.bias.column_stride),
            g.bias.type != kOwn,
            g.activation};
  }

  [[nodiscard]] constexpr bool does_anything() const {
    return bias != nullptr || activation != Activation::kNone;
  }

  // The same, for the part of C that starts at this entry.
  [[nodiscard]] constexpr Fusion from(int row, int column) const {
    Fusion moved = *this;
    moved.first += row * row_step + column * column_step;
    return moved;
  }

  // If there is a bias, this calls `use` with a function of a row and a column that reads it. That
  // has no test in it, so many of its loads can be in flight together.
  template <class Use>
  constexpr void with_bias_reader(Use use) const {
    const auto use_type = [&]<class Stored>(Stored) {
      use([&](int row, int column) {
        return Value{static_cast<const Stored*>(bias)[from(row, column).first]};
      });
    };
    if (bias == nullptr) return;
    if constexpr (kIs16Bit<T>) {
      if (is_bias_wide) return use_type(Value());
    }
    use_type(T());
  }

  [[nodiscard]] constexpr Value with_bias(Value value, int row, int column) const {
    with_bias_reader([&](auto read) { value += read(row, column); });
    return value;
  }
};

// What the epilogue of these operands has besides alpha and beta.
template <class Operands>
using FusionOf = std::conditional_t<IsFused<Operands>,
                                    Fusion<BiasOf<std::remove_cvref_t<decltype(*Operands::a)>,
                                                  std::remove_cvref_t<decltype(*Operands::c)>>>,
                                    NoFusion>;

template <class Sum, class Steps = NoFusion>
struct Epilogue {
  static constexpr bool kCanFuse = !std::is_same_v<Steps, NoFusion>;

  Sum alpha = 1, beta = 0;
  // With [[no_unique_address]], nvcc would lay out what holds this differently on host and device.
  Steps fusion = {};

  template <class Operands>
  static constexpr Epilogue of(const Operands& g) {
    static_assert(kCanFuse == IsFused<Operands>, "the bias and the activation would be lost");
    Epilogue made{g.alpha, g.beta};
    if constexpr (kCanFuse) made.fusion = Steps::of(g);
    return made;
  }

  [[nodiscard]] constexpr Epilogue from(int row, int column) const {
    Epilogue moved = *this;
    if constexpr (kCanFuse) moved.fusion = fusion.from(row, column);
    return moved;
  }

  // The whole of it, for the entry at this place.
  template <class Entry>
  constexpr void operator()(Sum sum, Entry& entry, [[maybe_unused]] int row,
                            [[maybe_unused]] int column) const {
    if constexpr (kCanFuse) {
      using Value = Steps::Value;
      Value value = reads_c() ? static_cast<Value>(entry) : 0;
      (*this)(sum, value);
      entry =
          static_cast<Entry>(activated(fusion.activation, fusion.with_bias(value, row, column)));
    } else {
      (*this)(sum, entry);
    }
  }

  // If not, C may hold anything, and the old value of `entry` does not matter.
  [[nodiscard]] constexpr bool reads_c() const { return beta != 0; }

  // The rest applies only alpha and beta. `sum` may also be a vector of sums.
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

template <class Operands, class Sum = decltype(Operands::alpha)>
using EpilogueOf = Epilogue<Sum, FusionOf<Operands>>;

}  // namespace gemmlab
