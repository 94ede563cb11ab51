#include "problems/gemm/gemm_problem.hpp"

#include <gemmlab/operands.hpp>
#include <memory>

#include "check/clues.hpp"
#include "check/glance.hpp"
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
        a_(device, "A", extents[0], GuardedMatrix::kInputGuard,
           needs_whole_draws(task) ? kWholeDrawsOfA : kPeriodOfA, needs_whole_draws(task),
           task.dtype),
        b_(device, "B", extents[1], GuardedMatrix::kInputGuard,
           needs_whole_draws(task) ? kWholeDrawsOfB : kPeriodOfB, needs_whole_draws(task),
           task.dtype),
        c_(device, "C", extents[2], GuardedMatrix::kOutputGuard,
           task.settings.beta != 0 ? kPeriodOfC : 0, false, task.dtype_of_c()),
        image_(image_for(extents)),
        glance_(device, extents[2].is_transposed) {
    const LayoutShape shape = task.shape();
    operands_ = {task.m,       task.n,       task.k,    1,         0,        a_.pointer(),
                 b_.pointer(), c_.pointer(), shape.lda, shape.ldb, shape.ldc};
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
      matrix->generate([&, which = operand](std::span<T> values) {
        if (cancelling) return cancelling->fill(values, which);
        single_terms_
            ? single_terms_->fill(values, which)
            : (data == Data::kExact ? fill_exact<T> : fill_measured<T>)(values, which, task_);
      });
    }
  }

  // C is staged first, so that a warm cache holds the inputs.
  void stage(unsigned draw, int /*launches*/) override {
    if (cancels()) draw = 0;  // in shifted data the pairs would not cancel
    c_.stage(draw, task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    a_.stage(draw);
    b_.stage(draw);
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  std::string glance() override { return glance_.at(product(), c_.entries()); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&a_, &b_, &c_};
  }

  Finding examine() override {
    // Reading the inputs back is most of the cost, and the checks on other data do it. So with
    // single terms they are read only to describe a damaged guard.
    const bool reads_inputs = !single_terms_ || !a_.guards_hold() || !b_.guards_hold();
    std::string fault = reads_inputs ? a_.alteration(image_.get()) : "";
    if (fault.empty() && reads_inputs) fault = b_.alteration(image_.get());
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    return glance_.explained(judge(product(), c_.view_of(image_.get()), task_.seed));
  }

  std::optional<Clues> clues() override {
    static_cast<void>(c_.fetch(image_.get()));
    if (single_terms_) return {};
    return find_clues(product(), c_.view_of(image_.get()), task_.settings.layout,
                      task_.settings.pad == 0);
  }

  void repair() override {
    for (PooledMatrix<T>* matrix : {&a_, &b_, &c_}) matrix->repair();
    glance_.forget_fault();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

 private:
  [[nodiscard]] bool cancels() const { return data_ == Data::kExact && task_.dtype.is_narrow(); }
  [[nodiscard]] bool has_real_scalars() const {
    return data_ == Data::kMeasured || data_ == Data::kDigitsOfScalars;
  }

  [[nodiscard]] Product<T> product() const {
    return {.a = a_.staged(),
            .b = b_.staged(),
            .c0 = c_.staged(),
            .alpha = operands_.alpha,
            .beta = operands_.beta,
            .exact = std::is_integral_v<T> || !has_real_scalars(),
            .precision = task_.settings.precision,
            .has_random_signs = data_ == Data::kMeasured && has_random_signs(task_),
            .picks = single_terms_ ? single_terms_->picks() : std::span<const std::size_t>(),
            .picks_by_row = single_terms_ && single_terms_->by_row(),
            .type_of_c = task_.dtype_of_c(),
            .is_exact_if_misread = std::is_integral_v<T> || cancels()};
  }

  Task task_;
  PooledMatrix<T> a_, b_, c_;
  std::unique_ptr<std::byte[]> image_;
  Glance<T> glance_;
  Gemm<T> operands_{};  // a 16-bit variant reads its pointers as its own type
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
    if (task.dtype.is_narrow()) tests.push_back(kExact);
    return tests;
  }

  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    Footprint needed = footprint_of(extents_of(task), task.settings.beta != 0 ? 3 : 2);
    if (needs_whole_draws(task)) {
      const double more = ((kWholeDrawsOfA - 1.0) * task.m + (kWholeDrawsOfB - 1.0) * task.n) *
                          task.k * static_cast<double>(task.dtype.bytes());
      needed = {needed.device + more, needed.host + more};
    }
    // The host has narrow entries in the type of the sums as well.
    if (task.dtype.is_narrow())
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
