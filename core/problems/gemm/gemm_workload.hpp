// The operands of a gemm on a device, and the verdict on its result.
#pragma once

#include <spdlog/fmt/fmt.h>

#include <memory>

#include "check/clues.hpp"
#include "check/many_products.hpp"
#include "problems/gemm/gemm_data.hpp"
#include "problems/gemm/real_form.hpp"
#include "problems/pooled_matrix.hpp"

namespace gemmlab {

// T is the type of the sums, or of their parts.
template <class T>
class GemmWorkload final : public Workload {
 public:
  GemmWorkload(const Task& task, Device& device, const std::array<Extent, 3>& extents)
      : task_(task),
        a_(device, "A", extents[0], GuardedMatrix::input_guard_for(task.dtype), true,
           task.dtype.part()),
        b_(device, "B", extents[1], GuardedMatrix::input_guard_for(task.dtype), true,
           task.dtype.part()),
        c_(device, "C", extents[2], GuardedMatrix::kOutputGuard, task.settings.reads_c(),
           task.dtype_of_c().part()),
        scanner_(device) {
    operands_.a.start = a_.pointer();
    operands_.b.start = b_.pointer();
    operands_.c.start = c_.pointer();
    std::vector<Extent> all(extents.begin(), extents.end());
    if (operands_.has_bias()) {
      const std::size_t length = operands_.bias_length();
      all.push_back({1, length, length, operands_.bias.type.bytes()});
      bias_ = std::make_unique<PooledMatrix<T>>(
          device, "bias", all.back(), GuardedMatrix::kInputGuard, true, operands_.bias.type);
      operands_.bias.start = bias_->pointer();
      inputs_.push_back(bias_.get());
    }
    for (const Operand operand : {Operand::kA, Operand::kB}) {
      if (!task.settings.has_scales()) break;
      auto& own = scales_.emplace_back(std::make_unique<PooledMatrix<T>>(
          device, operand == Operand::kA ? "scale_a" : "scale_b",
          all.emplace_back(OperandScales::extent_of(task, operand)), GuardedMatrix::kInputGuard));
      scales_in_operands(operand).start = reinterpret_cast<const float*>(own->pointer());
      inputs_.push_back(own.get());
    }
    image_ = image_for(all);
    if (task.dtype.is_complex())
      real_form_ = std::make_unique<RealForm<T>>(operands_, scanner_, device.passes());
    if (!task.settings.has_activation()) return;
    const int of_entries = (task.dtype.is_8_bit() ? task.dtype_of_c() : task.dtype).digits();
    const int digits = std::min(
        {of_entries, task.dtype_of_c().digits(), task.settings.precision.digits_or(of_entries)});
    activation_ = std::make_unique<ActivationBound>(operands_, digits);
    products_ = std::make_unique_for_overwrite<T[]>(std::size_t{2} * count() * task.m * task.n);
  }

  void generate(Data data) override {
    data_ = std::make_unique<GemmData>(task_, data, data == Data::kExact ? exact_rounds_++ : 0);
    operands_.alpha = static_cast<T>(data_->alpha().real);
    operands_.alpha_imag = static_cast<T>(data_->alpha().imag);
    damp(false);
    if (!scales_.empty()) {
      generate_scales(Operand::kA, a_);
      generate_scales(Operand::kB, b_);
    }
    for (const auto& [matrix, operand] :
         {std::pair(&a_, Operand::kA), {&b_, Operand::kB}, {&c_, Operand::kC}}) {
      const ElementType type = matrix == &c_ ? task_.dtype_of_c() : task_.dtype;
      matrix->generate(
          [&, which = operand](std::span<T> values) { data_->fill(values, which); },
          data == Data::kMeasured ? variation_for(type.part(), operand, task_) : Variation());
    }
    if (!bias_) return;
    bias_->generate([&](std::span<T> values) { data_->fill_bias(values); });
    bias_for_scans_ = scanner_.keep(std::span(bias_->staged().data, bias_->extent().columns));
  }

  void redraw(std::uint64_t draw) override {
    redraw_all_but_b(draw);
    b_.redraw(draw);
  }
  void redraw_all_but_b(std::uint64_t draw) override {
    for (PooledMatrix<T>* matrix : {&c_, &a_}) matrix->redraw(draw);
  }

  // C is staged first, so that a warm cache holds the inputs.
  void stage(int /*launches*/) override {
    c_.stage(task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    for (PooledMatrix<T>* input : inputs_) input->stage();
  }

  // A beta above 1 in size gets the inverse size, for which a kernel takes the same path. Integers
  // wrap around.
  void damp(bool is_on) override {
    const auto [real, imag] = data_->beta();
    const double divisor =
        is_on && !std::is_integral_v<T> ? std::max(1.0, real * real + imag * imag) : 1;
    operands_.beta = static_cast<T>(real / divisor);
    operands_.beta_imag = static_cast<T>(imag / divisor);
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  [[nodiscard]] Region result() const override { return c_.entries(count() - 1); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    std::vector<const GuardedMatrix*> all(inputs_.begin(), inputs_.end());
    all.push_back(&c_);
    return all;
  }

  // A scan cannot see through an activation. So each launch then counts as suspect, and is
  // examined.
  Suspect scan() override { return activation_ ? Suspect{INFINITY} : scanner_.run(scanned(), c_); }

  Finding examine(const Suspect& suspect) override {
    // Reading the inputs back is most of the cost, and the checks on other data do it. So with
    // single terms they are read only to describe a damaged guard.
    const bool reads_inputs = data_->single_terms() == nullptr ||
                              !std::ranges::all_of(inputs_, &GuardedMatrix::guards_hold);
    std::string fault;
    for (const PooledMatrix<T>* input : inputs_) {
      if (reads_inputs && fault.empty()) fault = input->alteration(image_.get());
    }
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    if (activation_ && data_->single_terms() == nullptr)
      scanner_.multiply(scanned(), products_.get());
    const MatrixView<T> c = c_.view_of(image_.get());
    return count() == 1 ? judge(expectation(), c, task_.seed, suspect) : judge_batch(c, suspect);
  }

  std::optional<Clues> clues(const std::function<void()>& launch) override {
    const bool was_finite = is_result_finite();
    if (data_->single_terms() != nullptr) return {};
    const Expectation<T> product = expectation();
    Clues found = find_clues(product, c_.view_of(image_.get()), task_.settings.layout,
                             !task_.settings.has_padding() && !real_form_);
    found.unwritten /= task_.dtype.parts();
    found.written_rows = ceil_div(found.written_rows, product.row_parts);
    found.written_columns = ceil_div(found.written_columns, product.column_parts);
    found.looks_activated = found.looks_activated && !real_form_;
    if (!was_finite && task_.settings.inputs != "nan_c") found.not_finite = why_not_finite(launch);
    return found;
  }

  void repair() override {
    for (PooledMatrix<T>* input : inputs_) input->repair();
    c_.repair();
  }

  [[nodiscard]] double checksum() const override { return c_.sum_in(image_.get()); }

 private:
  [[nodiscard]] std::size_t count() const { return operands_.batch_count; }

  Scales& scales_in_operands(Operand operand) {
    return operand == Operand::kA ? operands_.scale_a : operands_.scale_b;
  }

  void generate_scales(Operand operand, PooledMatrix<T>& scaled) {
    const OperandScales& own = data_->scales_of(operand);
    scales_.at(static_cast<int>(operand))->generate([&](std::span<T> stored) { own.fill(stored); });
    scaled.scale_by(own.seen_at(own.table().data()), own.seen_at(scanner_.keep(own.table())));
    scales_in_operands(operand).only = own.table().front();
  }

  [[nodiscard]] Finding judge_batch(const MatrixView<T>& c, const Suspect& suspect) const {
    const Expectation<T> first = expectation();
    const std::size_t cost = (c.rows + c.columns) * task_.k + c.rows * c.columns;
    FindingAmongMany found = judge_many(
        count(), cost, task_.seed, suspect,
        [&](std::size_t index, auto use) { return use(first.matrix(index), c.matrix(index)); });
    if (!found.fault.empty())
      found.fault = fmt::format("in matrix {} of the batch, {}; {} of the {} matrices {} wrong",
                                found.first_wrong, found.fault, found.errors, count(),
                                found.errors == 1 ? "is" : "are");
    return Finding(found);
  }

  [[nodiscard]] bool is_result_finite() const {
    static_cast<void>(c_.fetch(image_.get()));
    const MatrixView<T> c = c_.view_of(image_.get());
    for (std::size_t index = 0; index < count(); ++index) {
      if (!is_finite(c.matrix(index))) return false;
    }
    return true;
  }

  // The guards hold NaN, so the result of a stray read is finite once they hold zeros. The result
  // of an overflow is finite once A and B do.
  NotFinite why_not_finite(const std::function<void()>& launch) {
    const auto is_finite_after = [&](const auto& change) {
      repair();
      stage(1);
      for (PooledMatrix<T>* input : inputs_) change(*input);
      launch();
      return is_result_finite();
    };
    const auto zero_guards = [](GuardedMatrix& input) { input.zero_guards(); };
    const auto zero_entries = [](GuardedMatrix& input) { input.fill_entries(0); };
    const NotFinite cause = is_finite_after(zero_guards)    ? NotFinite::kStrayRead
                            : is_finite_after(zero_entries) ? NotFinite::kOverflow
                                                            : NotFinite::kUnexplained;
    // A fault that comes and goes would fit either cause by chance.
    return is_finite_after([](GuardedMatrix& /*input*/) {}) ? NotFinite::kUnexplained : cause;
  }

  // The bias as an m x n matrix.
  [[nodiscard]] MatrixView<T> view_of_bias() const {
    const auto size = [](std::int64_t number) { return static_cast<std::size_t>(number); };
    return {bias_ ? bias_->staged().data : nullptr, size(task_.m), size(task_.n),
            size(operands_.bias.row_stride), size(operands_.bias.column_stride)};
  }

  [[nodiscard]] Scan scanned() const {
    const Scan scan{.a = a_.scanned_pool(),
                    .b = b_.scanned_pool(),
                    .c0 = c_.scanned_pool(),
                    .c = c_.scanned_entries(),
                    .rows = task_.m,
                    .columns = task_.n,
                    .depth = task_.k,
                    .alpha = operands_.alpha,
                    .beta = operands_.beta,
                    .blocks = operands_.batch_count,
                    .term_count = operands_.batch_count,
                    .bias = scan_matrix(bias_for_scans_, operands_.sum, view_of_bias())};
    return real_form_ ? real_form_->of(scan) : scan;
  }

  [[nodiscard]] Expectation<T> expectation() const {
    const SingleTerms* single_terms = data_->single_terms();
    const auto in_products = [&](int which) {
      const std::size_t m = task_.m, n = task_.n;
      return MatrixView<T>{products_ ? &products_[which] : nullptr, m, n, 2 * n, 2, 2 * m * n};
    };
    const Expectation<T> product{
        .a = a_.staged(),
        .b = b_.staged(),
        .c0 = c_.staged(),
        .alpha = static_cast<T>(operands_.alpha),
        .beta = static_cast<T>(operands_.beta),
        .exact = std::is_integral_v<T> || !data_->has_given_scalars(),
        .precision = task_.settings.precision,
        .has_random_signs = data_->kind() == Data::kMeasured && has_random_signs(task_),
        .picks = single_terms != nullptr ? single_terms->picks() : std::span<const std::size_t>(),
        .picks_by_row = single_terms != nullptr && single_terms->by_row(),
        .type_of_c = task_.dtype_of_c().part(),
        .is_exact_if_misread = std::is_integral_v<T> || data_->cancels(),
        .bias = view_of_bias(),
        .activation = activation_.get(),
        .sums = in_products(0),
        .sizes = in_products(1),
        .has_scales = !scales_.empty(),
        .has_short_runs =
            task_.dtype == ElementType::of<E4m3>() || task_.dtype == ElementType::of<E5m2>()};
    return real_form_ ? real_form_->of(product) : product;
  }

  Task task_;
  PooledMatrix<T> a_, b_, c_;
  std::unique_ptr<PooledMatrix<T>> bias_;                 // all draws have the same
  std::vector<std::unique_ptr<PooledMatrix<T>>> scales_;  // of A and B, likewise
  std::vector<PooledMatrix<T>*> inputs_{&a_, &b_};
  const T* bias_for_scans_ = nullptr;
  std::unique_ptr<std::byte[]> image_;
  Scanner scanner_;
  Product operands_ = task_.product();
  std::unique_ptr<GemmData> data_;
  unsigned exact_rounds_ = 0;
  std::unique_ptr<RealForm<T>> real_form_;  // of a complex product
  std::unique_ptr<ActivationBound> activation_;
  std::unique_ptr<T[]> products_;  // with an activation, as Scanner::multiply gives them
};

}  // namespace gemmlab
