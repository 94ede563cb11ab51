#include "problems/gemm/gemm_problem.hpp"

#include <gemmlab/operands.hpp>
#include <memory>

#include "check/clues.hpp"
#include "problems/gemm/cancelling_terms.hpp"
#include "problems/gemm/single_terms.hpp"
#include "problems/pooled_matrix.hpp"
#include "support/errors.hpp"

namespace gemmlab {
namespace {

std::array<Extent, 3> extents_of(const Task& task) {
  const LayoutShape shape = task.shape();
  const auto extent = [&](std::size_t rows, std::size_t columns, std::size_t pitch, bool by_columns,
                          ElementType type) {
    if (by_columns) std::swap(rows, columns);
    return Extent{rows, columns, pitch, type.bytes(), by_columns};
  };
  return {extent(task.m, task.k, shape.lda, shape.layout.a_by_columns, task.dtype),
          extent(task.k, task.n, shape.ldb, shape.layout.b_by_columns, task.dtype),
          extent(task.m, task.n, shape.ldc, shape.layout.c_by_columns, task.dtype_of_c())};
}

// T is the type of the sums.
template <class T>
class GemmWorkload final : public Workload {
 public:
  GemmWorkload(const Task& task, Device& device, const std::array<Extent, 3>& extents)
      : task_(task),
        device_(device),
        a_(device, "A", extents[0], GuardedMatrix::kInputGuard, true, task.dtype),
        b_(device, "B", extents[1], GuardedMatrix::kInputGuard, true, task.dtype),
        c_(device, "C", extents[2], GuardedMatrix::kOutputGuard, task.settings.beta != 0,
           task.dtype_of_c()),
        image_(image_for(extents)),
        scanner_(device) {
    operands_.a.start = a_.pointer();
    operands_.b.start = b_.pointer();
    operands_.c.start = c_.pointer();
  }

  void generate(Data data) override {
    data_ = data;
    single_terms_.reset();
    if (data != Data::kExact && data != Data::kMeasured)
      single_terms_ = std::make_unique<SingleTerms>(task_, data);
    std::optional<CancellingTerms> cancelling;
    if (cancels()) cancelling.emplace(task_, cancelling_rounds_++);
    const Settings& settings = task_.settings;
    const double beta_size = single_terms_ ? 2 * kExactAlpha : kExactBeta;
    operands_.alpha = static_cast<T>(
        has_real_scalars() ? settings.alpha : exact_scalar(settings.alpha, kExactAlpha));
    operands_.beta =
        static_cast<T>(has_real_scalars() ? settings.beta : exact_scalar(settings.beta, beta_size));
    for (const auto& [matrix, operand] :
         {std::pair(&a_, Operand::kA), {&b_, Operand::kB}, {&c_, Operand::kC}}) {
      const auto fill = [&, which = operand](std::span<T> values) {
        if (cancelling) return cancelling->fill(values, which);
        single_terms_
            ? single_terms_->fill(values, which)
            : (data == Data::kExact ? fill_exact<T> : fill_measured<T>)(values, which, task_);
      };
      const ElementType type = matrix == &c_ ? task_.dtype_of_c() : task_.dtype;
      matrix->generate(fill, data == Data::kMeasured ? variation_for(type, task_) : Variation());
    }
  }

  void redraw(std::uint64_t draw) override {
    for (PooledMatrix<T>* matrix : {&c_, &a_, &b_}) matrix->redraw(draw);
  }

  // C is staged first, so that a warm cache holds the inputs.
  void stage(int /*launches*/) override {
    c_.stage(task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    a_.stage();
    b_.stage();
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  [[nodiscard]] Region result() const override { return c_.entries(); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&a_, &b_, &c_};
  }

  Suspect scan() override {
    return scanner_.run(
        {a_.scanned_pool(), b_.scanned_pool(), c_.scanned_pool(), c_.scanned_entries(), task_.m,
         task_.n, task_.k, operands_.alpha, operands_.beta},
        c_);
  }

  Finding examine(const Suspect& suspect) override {
    // Reading the inputs back is most of the cost, and the checks on other data do it. So with
    // single terms they are read only to describe a damaged guard.
    const bool reads_inputs = !single_terms_ || !a_.guards_hold() || !b_.guards_hold();
    std::string fault = reads_inputs ? a_.alteration(image_.get()) : "";
    if (fault.empty() && reads_inputs) fault = b_.alteration(image_.get());
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    return judge(expectation(), c_.view_of(image_.get()), task_.seed, suspect);
  }

  std::optional<Clues> clues(const std::function<void()>& launch) override {
    const bool was_finite = is_result_finite();
    if (single_terms_) return {};
    Clues found = find_clues(expectation(), c_.view_of(image_.get()), task_.settings.layout,
                             !task_.settings.has_padding());
    if (!was_finite && task_.settings.inputs != "nan_c") found.not_finite = why_not_finite(launch);
    return found;
  }

  void repair() override {
    for (PooledMatrix<T>* matrix : {&a_, &b_, &c_}) matrix->repair();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

 private:
  [[nodiscard]] bool is_result_finite() const {
    static_cast<void>(c_.fetch(image_.get()));
    return is_finite(c_.view_of(image_.get()));
  }

  // The guards hold NaN, so the result of a stray read is finite once they hold zeros. The result
  // of an overflow is finite once A and B do.
  NotFinite why_not_finite(const std::function<void()>& launch) {
    const auto is_finite_after = [&](const auto& change) {
      repair();
      stage(1);
      for (PooledMatrix<T>* input : {&a_, &b_}) change(*input);
      launch();
      return is_result_finite();
    };
    const auto zero_guards = [](GuardedMatrix& input) { input.zero_guards(); };
    const auto zero_entries = [&](GuardedMatrix& input) { device_.fill(input.entries(), 0); };
    const NotFinite cause = is_finite_after(zero_guards)    ? NotFinite::kStrayRead
                            : is_finite_after(zero_entries) ? NotFinite::kOverflow
                                                            : NotFinite::kUnexplained;
    // A fault that comes and goes would fit either cause by chance.
    return is_finite_after([](GuardedMatrix& /*input*/) {}) ? NotFinite::kUnexplained : cause;
  }

  [[nodiscard]] bool cancels() const {
    return data_ == Data::kExact && task_.dtype.has_wider_sums();
  }
  [[nodiscard]] bool has_real_scalars() const {
    return data_ == Data::kMeasured || data_ == Data::kDigitsOfScalars;
  }

  [[nodiscard]] Expectation<T> expectation() const {
    return {.a = a_.staged(),
            .b = b_.staged(),
            .c0 = c_.staged(),
            .alpha = static_cast<T>(operands_.alpha),
            .beta = static_cast<T>(operands_.beta),
            .exact = std::is_integral_v<T> || !has_real_scalars(),
            .precision = task_.settings.precision,
            .has_random_signs = data_ == Data::kMeasured && has_random_signs(task_),
            .picks = single_terms_ ? single_terms_->picks() : std::span<const std::size_t>(),
            .picks_by_row = single_terms_ && single_terms_->by_row(),
            .type_of_c = task_.dtype_of_c(),
            .is_exact_if_misread = std::is_integral_v<T> || cancels()};
  }

  Task task_;
  Device& device_;
  PooledMatrix<T> a_, b_, c_;
  std::unique_ptr<std::byte[]> image_;
  Scanner scanner_;
  Product operands_ = task_.product();
  Data data_ = Data::kExact;
  std::unique_ptr<SingleTerms> single_terms_;
  unsigned cancelling_rounds_ = 0;
};

class GemmProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    for (const double scalar : {task.settings.alpha, task.settings.beta}) {
      if (task.dtype.is_integer() && scalar != std::floor(scalar))
        throw InputError("alpha and beta must be whole numbers for {}, not {}", task.dtype.name(),
                         scalar);
    }
    if (task.dtype_of_c() == task.dtype) task.settings.c_dtype = Settings().c_dtype;
    if (task.dtype_of_c() != task.dtype && task.dtype_of_c() != task.dtype.sum())
      throw InputError("c_dtype {} goes with a 16-bit dtype, not with {}", task.settings.c_dtype,
                       task.dtype.name());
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
    // A 16-bit C hides small faults in the timed launches, so the exact test comes after them too.
    if (task.dtype.has_wider_sums()) tests.push_back(kExact);
    return tests;
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(extents_of(task), task.settings.beta != 0 ? 3 : 2);
    // The host has 16-bit entries in the type of the sums as well.
    if (task.dtype.has_wider_sums())
      needed.host *= 1 + static_cast<double>(task.dtype.sum().bytes()) /
                             static_cast<double>(task.dtype.bytes());
    return needed;
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    require_room_in_c(task);
    return task.dtype.visit([&]<class T>(T /*element*/) -> std::unique_ptr<Workload> {
      return std::make_unique<GemmWorkload<SumOf<T>>>(task, device, extents_of(task));
    });
  }

 private:
  ProblemRules rules_{.name = "gemm"};
};

}  // namespace

const Problem& gemm_problem() {
  static const GemmProblem problem;
  return problem;
}

}  // namespace gemmlab
