#include "problems/gemm/gemm_problem.hpp"

#include <memory>

#include "problems/gemm/gemm_workload.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

class GemmProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    for (const double scalar : {task.settings.alpha, task.settings.beta}) {
      if (task.dtype.is_integer() && scalar != std::floor(scalar))
        throw InputError("alpha and beta must be whole numbers for {}, not {}", task.dtype.name(),
                         scalar);
    }
    Settings& settings = task.settings;
    if (!settings.has_bias()) settings.bias_dtype = Settings().bias_dtype;
    for (const auto& [key, member] :
         {std::pair("c_dtype", &Settings::c_dtype), {"bias_dtype", &Settings::bias_dtype}}) {
      const ElementType type = ElementType::named(settings.*member).value_or(task.dtype);
      if (type == task.dtype) settings.*member = Settings().*member;
      if (type != task.dtype && type != task.dtype.sum())
        throw InputError("{} {} goes with a 16-bit dtype, not with {}", key, settings.*member,
                         task.dtype.name());
    }
    if (task.dtype.is_integer() && task.activation() > Activation::kRelu)
      throw InputError("the only activation for {} is relu, not {}", task.dtype.name(),
                       shown(settings.activation));
    if (settings.batch_count == 1) {
      settings.batch_gap = 0;
      settings.broadcast = Settings().broadcast;
    }
    if (task.dtype.is_integer() || task.settings.precision.digits >= task.dtype.sum().digits())
      task.settings.precision = {};
    return task;
  }

  // Integers need no such tests, as all their results are exact.
  [[nodiscard]] std::vector<Workload::Data> digit_tests(const Task& task) const override {
    using enum Workload::Data;
    if (task.dtype.is_integer()) return {};
    const auto is_plain = [](double scalar) { return scalar == exact_scalar(scalar, kExactAlpha); };
    std::vector tests{kDigitsOfA, kDigitsOfB};
    if (!is_plain(task.settings.alpha) || !is_plain(task.settings.beta))
      tests.push_back(kDigitsOfScalars);
    // A 16-bit C hides small faults in the timed launches, and an activation hides those where it
    // is flat. So the exact test comes after them too, on other data.
    if (GemmData::needs_small_results(task)) tests.push_back(kExact);
    return tests;
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k * task.settings.batch_count;
  }

  // A batch of small products is limited by the memory.
  [[nodiscard]] double bytes_moved(const Task& task) const override {
    if (task.settings.batch_count == 1) return 0;
    const auto bytes = [](const Extent& extent) {
      return static_cast<double>(extent.count * extent.rows * extent.columns *
                                 extent.element_bytes);
    };
    const auto [a, b, c] = gemm_extents(task);
    return bytes(a) + bytes(b) + bytes(c) * (task.settings.beta != 0 ? 2 : 1);
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(gemm_extents(task), task.settings.beta != 0 ? 3 : 2);
    // The host has 16-bit entries in the type of the sums as well.
    if (task.dtype.has_wider_sums())
      needed.host *= 1 + static_cast<double>(task.dtype.sum().bytes()) /
                             static_cast<double>(task.dtype.bytes());
    if (task.settings.has_activation()) {
      const double products =
          operations(task) / task.k * static_cast<double>(task.dtype.sum().bytes());
      needed.device += products;
      needed.host += products;
    }
    return needed;
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    require_room_in_c(task);
    return task.dtype.visit([&]<class T>(T /*element*/) -> std::unique_ptr<Workload> {
      return std::make_unique<GemmWorkload<SumOf<T>>>(task, device, gemm_extents(task));
    });
  }

 private:
  ProblemRules rules_{.name = "gemm"};
};

}  // namespace

std::array<Extent, 3> gemm_extents(const Task& task) {
  const Product product = task.product();
  const auto extent = [&](const StridedMatrix& matrix, std::size_t rows, std::size_t columns) {
    if (matrix.by_columns()) std::swap(rows, columns);
    Extent one{rows, columns, static_cast<std::size_t>(matrix.pitch()), matrix.type.bytes(),
               matrix.by_columns()};
    if (matrix.batch_stride == 0) return one;
    one.count = product.batch_count;
    one.gap = task.settings.batch_gap;
    return one;
  };
  return {extent(product.a, task.m, task.k), extent(product.b, task.k, task.n),
          extent(product.c, task.m, task.n)};
}

const Problem& gemm_problem() {
  static const GemmProblem problem;
  return problem;
}

}  // namespace gemmlab
