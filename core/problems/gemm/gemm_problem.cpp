#include "problems/gemm/gemm_problem.hpp"

#include <algorithm>
#include <array>
#include <gemmlab/operands.hpp>
#include <set>

#include "check/guarded_matrix.hpp"
#include "problems/gemm/inputs.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

using Layout = GuardedMatrix::Layout;

std::array<Layout, 3> layouts_of(const Task& task) {
  const Shape shape = task.shape();
  const std::size_t bytes = task.dtype == "f64" ? 8 : 4;
  const auto layout = [&](std::size_t rows, std::size_t columns, std::size_t pitch) {
    return Layout{rows, columns, pitch, bytes};
  };
  return {layout(task.m, task.k, shape.lda), layout(task.k, task.n, shape.ldb),
          layout(task.m, task.n, shape.ldc)};
}

// An operand's values, on the host and on the device. Each draw is a window that starts a little
// further in, so one copy on the device changes every entry, and the host knows them all.
template <class T>
class Pool {
 public:
  // The periods are different primes, so that no combination of windows comes twice.
  Pool(Device& device, const Layout& layout, std::size_t period)
      : layout_(layout),
        period_(period),
        count_(layout.rows * layout.columns + period),
        host_(new T[count_]),
        on_device_(device.allocate(count_ * sizeof(T))) {}

  std::span<T> values() { return {host_.get(), count_}; }
  void upload(Device& device) { device.upload(on_device_.get(), host_.get(), count_ * sizeof(T)); }

  [[nodiscard]] const std::byte* device_window(unsigned draw) const {
    return on_device_.get() + draw % period_ * sizeof(T);
  }
  [[nodiscard]] MatrixView<T> window(unsigned draw) const {
    return {host_.get() + draw % period_, layout_.rows, layout_.columns, layout_.columns};
  }

 private:
  Layout layout_;
  std::size_t period_, count_;
  std::unique_ptr<T[]> host_;
  DeviceMemory on_device_;
};

template <class T>
class GemmWorkload final : public Workload {
 public:
  GemmWorkload(const Task& task, Device& device, const std::array<Layout, 3>& layouts)
      : task_(task),
        device_(device),
        a_(device, "A", layouts[0], GuardedMatrix::kInputGuard),
        b_(device, "B", layouts[1], GuardedMatrix::kInputGuard),
        c_(device, "C", layouts[2], GuardedMatrix::kOutputGuard),
        a_pool_(device, layouts[0], 509),
        b_pool_(device, layouts[1], 503),
        c_pool_(task.settings.beta != 0 ? std::make_unique<Pool<T>>(device, layouts[2], 499)
                                        : nullptr),
        image_(new std::byte[std::ranges::max(layouts, {}, &Layout::total_bytes).total_bytes()]) {
    const Shape shape = task.shape();
    const auto pointer = [](const GuardedMatrix& matrix) {
      return reinterpret_cast<T*>(matrix.entries().start);
    };
    operands_ = {task.m,      task.n,      task.k,    1,         0,        pointer(a_),
                 pointer(b_), pointer(c_), shape.lda, shape.ldb, shape.ldc};
  }

  void generate(Data data) override {
    const bool exact = data == Data::kExact;
    exact_ = exact || std::is_integral_v<T>;
    operands_.alpha =
        static_cast<T>(exact ? exact_scalar(task_.settings.alpha) : task_.settings.alpha);
    operands_.beta =
        static_cast<T>(exact ? exact_scalar(task_.settings.beta) : task_.settings.beta);
    const auto fill = [&](Pool<T>& pool, Operand operand) {
      (exact ? fill_exact<T> : fill_measured<T>)(pool.values(), operand, task_);
      pool.upload(device_);
    };
    fill(a_pool_, Operand::kA);
    fill(b_pool_, Operand::kB);
    if (c_pool_) fill(*c_pool_, Operand::kC);
  }

  // C first, so that it is the inputs that a warm cache holds.
  void stage(unsigned draw) override {
    draw_ = draw;
    if (c_pool_) {
      device_.copy(c_.entries(), c_pool_->device_window(draw));
    } else {
      device_.fill(c_.entries(),
                   task_.settings.inputs == "nan_c" ? GuardedMatrix::kInputGuard : kPoisonByte);
    }
    device_.copy(a_.entries(), a_pool_.device_window(draw));
    device_.copy(b_.entries(), b_pool_.device_window(draw));
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  // The last entries first: they are the last that a kernel writes, so they show late work best.
  std::string glance() override {
    const RandomField random = RandomField::secret();
    const std::size_t count = std::min<std::size_t>(kGlanced, task_.n);
    std::string fault = glance_at(task_.m - 1, task_.n - count, count, true);
    if (fault.empty())
      fault =
          glance_at(random.below(task_.m, 0), random.below(task_.n - count + 1, 1), count, false);
    return fault;
  }

  Finding examine() override {
    const Product<T> expected = product();
    std::string fault = a_.fetch(image_.get());
    if (fault.empty()) fault = a_.first_change(image_.get(), expected.a.data);
    if (fault.empty()) fault = b_.fetch(image_.get());
    if (fault.empty()) fault = b_.first_change(image_.get(), expected.b.data);
    if (fault.empty()) fault = c_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    const MatrixView<T> c{reinterpret_cast<const T*>(c_.entries_in(image_.get())), expected.a.rows,
                          expected.b.columns, static_cast<std::size_t>(operands_.ldc)};
    Finding finding = judge(expected, c, task_.seed);
    if (!finding.fault.empty() && replayed_) finding.fault += kReplayed;
    return finding;
  }

  void repair() override {
    for (GuardedMatrix* matrix : {&a_, &b_, &c_}) matrix->paint_guards();
    // A stray write may have gone past the guards.
    a_pool_.upload(device_);
    b_pool_.upload(device_);
    if (c_pool_) c_pool_->upload(device_);
    replayed_ = false;
  }

 private:
  static constexpr std::size_t kGlanced = 4;
  static constexpr const char* kReplayed = "; C holds the answer to an earlier launch's inputs";
  using Entries = std::array<T, kGlanced>;

  [[nodiscard]] Product<T> product() const {
    return {a_pool_.window(draw_),
            b_pool_.window(draw_),
            c_pool_ ? c_pool_->window(draw_) : MatrixView<T>{},
            operands_.alpha,
            operands_.beta,
            exact_};
  }

  std::string glance_at(std::size_t row, std::size_t first, std::size_t count, bool remember) {
    Entries got{};
    device_.download(got.data(), c_.entries().start + row * c_.entries().pitch + first * sizeof(T),
                     count * sizeof(T));
    const Product<T> expected = product();
    const std::string key(reinterpret_cast<const char*>(got.data()), sizeof got);
    for (std::size_t i = 0; i < count; ++i) {
      if (expected.accepts(got[i], expected.entry(row, first + i))) continue;
      replayed_ = got != Entries{} && right_corners_.contains(key);
      return describe_entry(expected, row, first + i, got[i]);
    }
    if (remember) right_corners_.insert(key);
    return {};
  }

  Task task_;
  Device& device_;
  GuardedMatrix a_, b_, c_;
  Pool<T> a_pool_, b_pool_;
  std::unique_ptr<Pool<T>> c_pool_;
  std::unique_ptr<std::byte[]> image_;
  Gemm<T> operands_{};
  unsigned draw_ = 0;
  bool exact_ = false;
  std::set<std::string> right_corners_;
  bool replayed_ = false;
};

class GemmProblem final : public Problem {
 public:
  [[nodiscard]] std::string name() const override { return "gemm"; }
  [[nodiscard]] double operations(const Task& task) const override {
    return 2.0 * task.m * task.n * task.k;
  }

  [[nodiscard]] Footprint footprint(const Task& task) const override {
    const std::array<Layout, 3> layouts = layouts_of(task);
    double guarded = 0;
    double pools = 0;
    double largest = 0;
    for (const Layout& layout : layouts) {
      const auto row_count = static_cast<double>(layout.rows * layout.element_bytes);
      const double bytes = row_count * static_cast<double>(layout.pitch) +
                           2.0 * static_cast<double>(layout.guard_bytes());
      guarded += bytes;
      largest = std::max(largest, bytes);
      if (&layout != &layouts[2] || task.settings.beta != 0)
        pools += row_count * static_cast<double>(layout.columns);
    }
    return {guarded + pools, pools + largest};
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    if (task.dtype == "f64")
      return std::make_unique<GemmWorkload<double>>(task, device, layouts_of(task));
    if (task.dtype == "f32")
      return std::make_unique<GemmWorkload<float>>(task, device, layouts_of(task));
    return std::make_unique<GemmWorkload<int>>(task, device, layouts_of(task));
  }
};

}  // namespace

const Problem& gemm_problem() {
  static const GemmProblem problem;
  return problem;
}

}  // namespace gemmlab
