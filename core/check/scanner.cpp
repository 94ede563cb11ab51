#include "check/scanner.hpp"

#include <gemmlab/rounding.hpp>
#include <mutex>

#include "check/encoding.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace gemmlab {
namespace {

class HostPasses final : public Passes {
 public:
  void redraw(const Redraw& redraw) override {
    redraw.type.visit([&]<class T>(T /*element*/) {
      parallel_for(redraw.count, 1, [redraw](std::int64_t begin, std::int64_t end) {
        const Redraw own = redraw;  // which the values cannot alias
        for (std::int64_t at = begin; at < end; ++at) own.change<T>(at);
      });
    });
  }

  void widen(const Widening& widening) override {
    widening.type.visit([&]<class T>(T /*element*/) {
      parallel_for(widening.count, 4, [&](std::int64_t at, std::int64_t end) {
        for (; at < end; ++at) widening.widen<T>(at);
      });
    });
  }

  void unpair(const Unpairing& job) override {
    const auto run =
        job.to.type == ElementType::of<double>() ? &Unpairing::run<double> : &Unpairing::run<float>;
    parallel_for(job.items(), 8, [&](std::int64_t at, std::int64_t end) {
      for (; at < end; ++at) (job.*run)(at);
    });
  }

  std::uint64_t scan(const Scan& scan) override {
    run<Scan::Step::kOfB>(scan, scan.width);
    run<Scan::Step::kOfA>(scan, scan.depth);
    return run<Scan::Step::kOfC>(scan, scan.width);
  }

  void multiply(const Scan& scan) override { run<Scan::Step::kProducts>(scan, scan.depth); }

 private:
  template <Scan::Step Which>
  static std::uint64_t run(const Scan& scan, std::size_t row_cost) {
    constexpr int kBand = Which == Scan::Step::kOfC ? 4 : 8;  // that step reads two matrices
    std::uint64_t worst = 0;
    std::mutex mutex;
    scan.type_read_by(Which).visit([&]<class T>(T /*element*/) {
      parallel_for(scan.items(Which, kBand), kBand * row_cost,
                   [&](std::int64_t at, std::int64_t end) {
                     std::uint64_t found = 0;
                     for (; at < end; ++at)
                       found = std::max(found, scan.run<Which, Scanned<T>, kBand>(at));
                     const std::scoped_lock lock(mutex);
                     worst = std::max(worst, found);
                   });
    });
    return worst;
  }
};

Scan transposed(Scan scan) {
  std::swap(scan.a, scan.b);
  std::swap(scan.rows, scan.columns);
  for (ScanMatrix* matrix : {&scan.a, &scan.b, &scan.c0, &scan.c, &scan.bias})
    std::swap(matrix->row_step, matrix->column_step);
  return scan;
}

// The rounding errors of a cell's entries add up, and hide a fault that is smaller than their sum.
// So a 16-bit C gets short cells. Each further cell in a row costs one more pass over A.
std::int64_t width_for(const Scan& scan, bool is_on_gpu) {
  constexpr std::int64_t kMostShortCells = 128;
  if (scan.c.type.has_wider_sums())
    return std::max<std::int64_t>(64, ceil_div(scan.columns, kMostShortCells));
  return is_on_gpu ? 256 : 1024;
}

// A small C with long sums would leave most of a GPU idle.
std::int64_t parts_for(const Scan& scan, std::int64_t cells, std::int64_t terms) {
  constexpr std::int64_t kBusyThreads = 1 << 16, kShortestPart = 128;
  return std::max<std::int64_t>(
      1, std::min(kBusyThreads / cells, terms * scan.depth / scan.blocks / kShortestPart));
}

}  // namespace

Passes& host_passes() {
  static HostPasses passes;
  return passes;
}

DeviceMemory Scanner::allocate(std::size_t bytes) const {
  if (device_.passes() != nullptr) return device_.allocate(std::max<std::size_t>(bytes, 1));
  return {new std::byte[bytes], std::default_delete<std::byte[]>()};
}

const void* Scanner::keep_bytes(std::span<const std::byte> bytes) {
  std::byte* copy = kept_.emplace_back(allocate(bytes.size())).get();
  if (device_.passes() != nullptr) {
    device_.upload(copy, bytes.data(), bytes.size());
  } else {
    std::memcpy(copy, bytes.data(), bytes.size());
  }
  return copy;
}

void Scanner::multiply(Scan scan, void* sums) {
  scan.width = 1;
  scan.segments = scan.columns;
  scan.sums_of_a = sums;
  if (device_.passes() == nullptr) return host_passes().multiply(scan);
  const std::size_t bytes = 2 * scan.blocks * scan.rows * scan.columns * scan.a.type.sum().bytes();
  if (!products_) products_ = allocate(bytes);
  scan.sums_of_a = products_.get();
  device_.passes()->multiply(scan);
  device_.download(sums, products_.get(), bytes);
}

Suspect Scanner::run(Scan scan, const GuardedMatrix& result, std::size_t skipped_rows) {
  Passes* const own = device_.passes();
  const Region entries = result.entries();
  const std::byte* start = entries.start;
  if (own == nullptr && !device_.info().emulated) {
    if (!image_) image_ = allocate(result.extent().entry_bytes());
    device_.download(image_.get(), start, result.extent().entry_bytes());
    start = image_.get();
  }
  scan.c.start = start + skipped_rows * entries.pitch;
  // Cells lie along the lines of C in memory.
  const bool by_columns = scan.terms == nullptr && scan.c.column_step != 1;
  if (by_columns) scan = transposed(scan);
  if (scan.terms == nullptr && scan.b.block_step != 0) scan.blocks_of_b = scan.blocks;
  scan.width = std::min(scan.columns, width_for(scan, own != nullptr));
  scan.segments = ceil_div(scan.columns, scan.width);
  const std::int64_t cells = scan.blocks * scan.rows * scan.segments;
  if (own != nullptr) scan.parts = parts_for(scan, cells, scan.term_count);
  scan.key = RandomField::secret().bits(0);
  scan.least_size = std::ldexp(scan.c.type.least_normal(), 4);
  scan.poison = poison_of(scan.c.type);
  if (!sums_of_a_) {
    const std::size_t bytes = scan.c.type.sum().bytes();
    sums_of_b_ = allocate(scan.blocks_of_b * scan.depth * scan.segments * bytes);
    sums_of_a_ = allocate(2 * cells * scan.parts * bytes);
  }
  scan.sums_of_b = sums_of_b_.get();
  scan.sums_of_a = sums_of_a_.get();

  const std::uint64_t worst = (own != nullptr ? *own : host_passes()).scan(scan);
  const std::size_t cell = worst & UINT32_MAX;
  const std::size_t first = cell % scan.segments * scan.width;
  return {std::bit_cast<float>(static_cast<unsigned>(worst >> 32)),
          cell / scan.segments / scan.rows,
          cell / scan.segments % scan.rows,
          first,
          std::min<std::size_t>(scan.width, scan.columns - first),
          by_columns};
}

}  // namespace gemmlab
