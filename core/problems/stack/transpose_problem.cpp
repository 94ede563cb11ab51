#include <spdlog/fmt/fmt.h>

#include <gemmlab/operands.hpp>

#include "backends/ceiling.hpp"
#include "problems/inputs.hpp"
#include "problems/stack/blocks.hpp"
#include "problems/stack/stack_problem.hpp"

namespace gemmlab {
namespace {

// The blocks and the stack.
std::array<Extent, 2> transpose_extents(const Task& task) {
  const int size = task.settings.stack_size;
  return {pool_extent(task, std::int64_t{task.settings.offset} + size, task.m, task.n),
          DeviceStack::extent(size, 1)};
}

template <class T>
class TransposeWorkload final : public Workload {
 public:
  TransposeWorkload(const Task& task, Device& device)
      : task_(task),
        device_(device),
        extents_(transpose_extents(task)),
        first_named_(task.settings.offset),
        blocks_(device, "blocks", extents_[0], GuardedMatrix::kOutputGuard),
        stack_(device, offsets(), 1),
        image_(image_for(extents_)),
        scanner_(device),
        operands_{task.m, task.n, task.settings.stack_size, stack_.pointer(), blocks_.pointer()} {}

  void generate(Data data) override {
    constexpr double kLargest = 1 << 23;  // so that few values of a block are equal
    blocks_.generate(
        [&](std::span<T> values) {
          data == Data::kExact ? fill_integers(values, Operand::kA, task_, kLargest)
                               : fill_measured(values, Operand::kA, task_);
        },
        data == Data::kExact ? Variation() : variation_for(task_.dtype, Operand::kA, task_));
  }

  void redraw(std::uint64_t draw) override { blocks_.redraw(draw); }

  void stage(int launches) override {
    launches_ = launches;
    blocks_.stage();
  }

  [[nodiscard]] const void* operands() const override { return &operands_; }

  [[nodiscard]] Region result() const override { return blocks_.entries(); }

  [[nodiscard]] std::vector<const GuardedMatrix*> matrices() const override {
    return {&blocks_, &stack_.matrix()};
  }

  // Each block is a row of C, which must equal its old self in another order.
  Suspect scan() override {
    const int*& places = scanned_origins_[launches_];
    if (places == nullptr) places = scanner_.keep(origins());
    ScanMatrix before = blocks_.scanned_pool();
    before.start = static_cast<const T*>(before.start) + first_named_ * before.row_step;
    const ScanMatrix none{.type = task_.dtype};
    return scanner_.run({.a = none,
                         .b = none,
                         .c0 = before,
                         .c = blocks_.scanned_entries(),
                         .rows = operands_.size,
                         .columns = task_.m * task_.n,
                         .beta = 1,
                         .origins = places},
                        blocks_, first_named_);
  }

  Finding examine(const Suspect& /*suspect*/) override {
    std::string fault = stack_.alteration(image_.get());
    if (fault.empty()) fault = blocks_.fetch(image_.get());
    if (!fault.empty()) return {fault};
    const MatrixView<T> got = blocks_.view_of(image_.get());
    const std::vector<int>& places = origins();
    Finding finding;
    for (std::size_t block = 0; block < got.rows; ++block) {
      fault = fault_in(block, got.data + block * got.row_step, places);
      if (!fault.empty() && finding.errors++ == 0) finding.fault = fault;
    }
    if (finding.errors > 0)
      finding.fault += fmt::format("; {} of {} blocks are wrong", finding.errors, got.rows);
    return finding;
  }

  void repair() override {
    blocks_.repair();
    stack_.repair();
  }

  [[nodiscard]] double checksum() const override { return blocks_.sum_in(image_.get()); }

  Metrics measure_transfers() override {
    Metrics transfers = measure_copy_in(device_, extents_[0].entry_bytes() + stack_.bytes());
    const std::size_t moved = operands_.size * extents_[0].columns * sizeof(T);
    if (task_.settings.cache == "warm")
      transfers.device_copy_gbs = copy_rate(device_, moved, task_.settings.batch);
    return transfers;
  }

 private:
  [[nodiscard]] std::vector<int> offsets() const {
    std::vector<int> words;
    for (std::size_t block = first_named_; block < extents_[0].rows; ++block)
      words.push_back(static_cast<int>(block * extents_[0].pitch));
    if (!task_.settings.sorted) shuffle(words, RandomField(task_.seed));
    return words;
  }

  // For each place in a block, where its value was before the launches.
  const std::vector<int>& origins() {
    std::vector<int>& places = origins_after_[launches_];
    for (auto place = static_cast<int>(places.size()); place < task_.m * task_.n; ++place) {
      int origin = place;
      for (int i = 0; i < launches_; ++i) origin = origin % task_.n * task_.m + origin / task_.n;
      places.push_back(origin);
    }
    return places;
  }

  std::string fault_in(std::size_t block, const T* got, const std::vector<int>& places) const {
    const MatrixView<T> before = blocks_.staged();
    const bool is_named = block >= first_named_;
    for (std::size_t place = 0; place < before.columns; ++place) {
      const T expected = before(block, is_named ? places[place] : place);
      if (got[place] == expected) continue;
      return fmt::format("element {} of block {} is {}, not {}{}", place, block, got[place],
                         expected,
                         !is_named                            ? " (no entry names that block)"
                         : got[place] == before(block, place) ? " (it has not moved)"
                                                              : "");
    }
    return {};
  }

  Task task_;
  Device& device_;
  std::array<Extent, 2> extents_;
  std::size_t first_named_;
  PooledMatrix<T> blocks_;
  DeviceStack stack_;
  std::unique_ptr<std::byte[]> image_;
  Scanner scanner_;
  Transpose<T> operands_;
  int launches_ = 1;
  std::map<int, std::vector<int>> origins_after_;
  std::map<int, const int*> scanned_origins_;
};

ProblemRules transpose_rules() {
  return {.name = "transpose",
          .usual_m = kUsualBlockSide,
          .awkward_settings = {{.stack_size = 101},
                               {.stack_size = 67, .sorted = false, .padded = true, .offset = 3},
                               {.stack_size = 1}},
          .awkward_shapes = {{1, 7, 1}, {5, 13, 1}, {80, 79, 1}, {32, 4, 1}, {23, 23, 1}}};
}

class TransposeProblem final : public Problem {
 public:
  [[nodiscard]] const ProblemRules& rules() const override { return rules_; }

  [[nodiscard]] Task completed(Task task) const override {
    task.k = 1;
    // After an even number of launches a square block would look as if nothing had run.
    if (task.settings.batch % 2 == 0) --task.settings.batch;
    require_small_blocks(task);
    transpose_extents(task);  // throws if they are too large
    return task;
  }

  [[nodiscard]] double operations(const Task& /*task*/) const override { return 0; }
  [[nodiscard]] double bytes_moved(const Task& task) const override {
    return 2.0 * task.m * task.n * task.settings.stack_size * task.dtype.bytes();
  }

  // The memory is doubled for the plain copies whose speed the kernel is compared with.
  [[nodiscard]] Footprint footprint(const Task& task) const override {
    const Footprint pools = footprint_of(transpose_extents(task), 2);
    return {2 * pools.device, 2 * pools.host};
  }

  [[nodiscard]] std::unique_ptr<Workload> make_workload(const Task& task,
                                                        Device& device) const override {
    return make_block_workload<TransposeWorkload>(task, device);
  }

 private:
  ProblemRules rules_ = transpose_rules();
};

}  // namespace

const Problem& transpose_problem() {
  static const TransposeProblem problem;
  return problem;
}

}  // namespace gemmlab
