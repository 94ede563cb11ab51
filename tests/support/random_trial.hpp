// What the tests of the verdict on seeded random tasks share.
#pragma once

#include "measure/trial.hpp"
#include "scripted_device.hpp"
#include "support/random.hpp"

namespace gemmlab {

// Each call picks one of its values.
class Picker {
 public:
  explicit Picker(std::uint64_t seed) : random_(seed) {}

  template <class Value>
  Value operator()(std::initializer_list<Value> values) {
    return values.begin()[random_.below(values.size(), drawn_++)];
  }
  GemmLayout layout() { return GemmLayout::all()[random_.below(8, drawn_++)]; }

 private:
  RandomField random_;
  std::uint64_t drawn_ = 0;
};

inline Outcome outcome_of_trial(const Task& task, const VariantEntry& variant,
                                const Protocol& protocol) {
  ScriptedDevice device;
  run_trial(task, protocol, device, {{&variant, {}}}, device);
  return device.outcomes[0];
}

}  // namespace gemmlab
