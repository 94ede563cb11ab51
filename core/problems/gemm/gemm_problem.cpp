#include "problems/gemm/gemm_problem.hpp"

#include <memory>

#include "problems/gemm/gemm_workload.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

// Names the type of C for an 8-bit task. Other tasks keep "same" where it is their own type.
void complete_types(Task& task) {
  Settings& settings = task.settings;
  const std::string dtype = task.dtype.name();
  if (settings.has_scales() && !task.dtype.is_8_bit())
    throw InputError("scales go with an 8-bit dtype, such as e4m3, not with {}", dtype);
  if ((settings.alpha_imag != 0 || settings.beta_imag != 0) && !task.dtype.is_complex())
    throw InputError("alpha_imag and beta_imag go with c128 or c64, not with {}", dtype);
  if (!task.dtype.is_complex()) settings.conjugate = Settings().conjugate;
  if (task.dtype.is_8_bit() && settings.c_dtype == Settings().c_dtype)
    settings.c_dtype = task.can_have_c_of(ElementType::of<int>()) ? "i32" : "bf16";
  if (!task.can_have_c_of(task.dtype_of_c()))
    throw InputError("c_dtype {} goes with {}, not with {}{}", settings.c_dtype,
                     settings.c_dtype == "f32"   ? "a 16-bit dtype or an 8-bit one"
                     : settings.c_dtype == "i32" ? "i8 and no scales"
                                                 : "an 8-bit dtype",
                     dtype, settings.has_scales() ? " and scales" : "");
  if (task.dtype_of_c() == task.dtype) settings.c_dtype = Settings().c_dtype;

  const ElementType bias = task.dtype_of_bias();
  settings.bias_dtype = Settings().bias_dtype;
  if (!settings.has_bias() || bias == task.dtype_of_bias()) return;
  if (bias != task.sum_type())
    throw InputError("bias_dtype {} goes with a 16-bit dtype, not with {}", bias.name(),
                     task.dtype_of_bias().name());
  settings.bias_dtype = bias.name();
}

class GemmProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    complete_types(task);
    Settings& settings = task.settings;
    const bool is_integer = task.sum_type().is_integer();
    for (const double scalar : {settings.alpha, settings.beta}) {
      if (is_integer && scalar != std::floor(scalar))
        throw InputError("alpha and beta must be whole numbers for {}, not {}", task.dtype.name(),
                         scalar);
    }
    if (is_integer && task.activation() > Activation::kRelu)
      throw InputError("the only activation for {} is relu, not {}", task.dtype.name(),
                       shown(settings.activation));
    if (settings.has_scales() && settings.batch_count > 1)
      throw InputError("a batch cannot have scales; leave out batch_count or scales");
    if (task.m != task.k || task.n != task.k || settings.has_own_matrices())
      settings.symmetric = false;
    if (settings.scales != "block") settings.scale_layout = Settings().scale_layout;
    if (settings.batch_count == 1) {
      settings.batch_gap = 0;
      settings.broadcast = Settings().broadcast;
    }
    if (is_integer || task.settings.precision.digits >= task.sum_type().digits())
      task.settings.precision = {};
    return task;
  }

  // Integers need no such tests, as all their results are exact.
  [[nodiscard]] std::vector<Workload::Data> digit_tests(const Task& task) const override {
    using enum Workload::Data;
    if (task.sum_type().is_integer()) return {};
    const auto is_plain = [](double scalar) { return scalar == exact_scalar(scalar, kExactAlpha); };
    std::vector tests{kDigitsOfA, kDigitsOfB};
    const Settings& settings = task.settings;
    if (!std::ranges::all_of(
            std::array{settings.alpha, settings.beta, settings.alpha_imag, settings.beta_imag},
            is_plain) ||
        settings.has_scales())
      tests.push_back(kDigitsOfScalars);
    if (task.dtype.is_8_bit() && task.settings.precision.digits == 0) tests.push_back(kLongSums);
    // A 16-bit C hides small faults in the timed launches, and an activation hides those where it
    // is flat. So the exact test comes after them too, on other data.
    if (GemmData::needs_small_results(task)) tests.push_back(kExact);
    return tests;
  }

  [[nodiscard]] bool repeats_result(const Task& task) const override {
    return !task.settings.reads_c();
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return (task.dtype.is_complex() ? 8.0 : 2.0) * task.m * task.n * task.k *
           task.settings.batch_count;
  }

  // A batch of small products is limited by the memory.
  [[nodiscard]] double bytes_moved(const Task& task) const override {
    if (task.settings.batch_count == 1) return 0;
    const auto bytes = [](const Extent& extent) {
      return static_cast<double>(extent.count * extent.rows * extent.columns *
                                 extent.element_bytes);
    };
    const auto [a, b, c] = gemm_extents(task);
    return bytes(a) + bytes(b) + bytes(c) * (task.settings.reads_c() ? 2 : 1);
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(gemm_extents(task), task.settings.reads_c() ? 3 : 2);
    if (task.dtype
            .is_complex()) {  // Its real form is up to twice as large, or four times on the host.
      const double pools = needed.host;
      needed.device += 2 * pools;
      needed.host += (task.settings.alpha_imag != 0 ? 4 : 2) * pools;
    }
    // The host has short entries in the type of the sums as well, and so has a GPU for 8 bits.
    if (task.dtype.is_8_bit())
      needed.device += 4.0 * task.settings.batch_count * (1.0 * task.m + task.n) * task.k;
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
    if (task.settings.symmetric && GemmData::needs_small_results(task))
      throw Declined(
          "there are no symmetric data for a short type or an activation; try --symmetric=false");
    if (task.dtype.is_complex() && task.product().is_fused())
      throw Declined("a complex product has no bias and no activation");
    return task.sum_type().part().visit([&]<class T>(T /*element*/) -> std::unique_ptr<Workload> {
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
    const std::size_t parts = matrix.type.parts();
    Extent one{rows, columns * parts, matrix.pitch() * parts, matrix.type.part().bytes(),
               matrix.by_columns()};
    one.parts = parts;
    if (matrix.batch_stride == 0) return one;
    one.count = product.batch_count;
    one.gap = task.settings.batch_gap * parts;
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
