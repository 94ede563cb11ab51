#include "trace.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <vector>

namespace gemmlab::blas {
namespace {

namespace fs = std::filesystem;

// The runner's limits: the size of a config, the range of a scalar, and the padding of a row.
constexpr std::size_t kMostCasesWritten = 1500;
constexpr double kLargestScalar = 1e9, kSmallestScalar = 1e-20;
constexpr std::int64_t kMostPadding = 1 << 20;

constexpr std::size_t kMostCasesKept = 100'000;
constexpr std::size_t kCasesWrittenAtOnce = 64;
constexpr std::chrono::seconds kBetweenWrites(1);

std::string scalar_key(const char* name, double value, bool is_double) {
  const double size = std::fabs(value);
  const bool is_in_range = size == 0 || (size >= kSmallestScalar && size <= kLargestScalar);
  if (!is_in_range) return {};
  std::array<char, 32> text{};
  is_double ? std::to_chars(text.begin(), text.end(), value + 0.0)
            : std::to_chars(text.begin(), text.end(), static_cast<float>(value) + 0.0F);
  return std::string(", ") + name + ": " + text.data();
}

std::string keys_of(const Call& call, const CallTrace::Kind& kind) {
  using std::to_string;
  std::string keys = "shape: " + to_string(call.m) + "x" + to_string(call.n) + "x" +
                     to_string(call.k) + ", layout: " + call.layout().name() + ", dtype: ";
  keys += kind.dtype;
  if (kind.dtype_of_c != kind.dtype) keys.append(", c_dtype: ").append(kind.dtype_of_c);
  if (kind.allows_tf32) keys += ", precision: tf32";
  if (kind.has_scalars)
    keys += scalar_key("alpha", call.alpha, call.is_double) +
            scalar_key("beta", call.beta, call.is_double);
  const auto add_pad = [&](const char* name, std::int64_t pad) {
    if (pad > 0 && pad <= kMostPadding)
      keys.append(", ").append(name).append(": " + to_string(pad));
  };
  const std::int64_t of_a = call.lda - call.rows_of_a(), of_b = call.ldb - call.rows_of_b();
  const std::int64_t of_c = call.ldc - call.m, of_all = std::min({of_a, of_b, of_c});
  add_pad("pad", of_all);
  add_pad("pad_a", of_a - of_all);
  add_pad("pad_b", of_b - of_all);
  add_pad("pad_c", of_c - of_all);
  return keys;
}

}  // namespace

void CallTrace::add(const Call& call, const Kind& kind) {
  const std::string keys = keys_of(call, kind);
  const bool is_new = !cases_.contains(keys);
  if (cases_.size() < kMostCasesKept || !is_new) {
    Tally& tally = cases_[keys];
    tally.count += call.count;
    tally.operations += 2.0 * call.m * call.n * call.k * call.count;
  } else {
    calls_not_kept_ += call.count;
  }
  if ((is_new && cases_.size() <= kCasesWrittenAtOnce) ||
      std::chrono::steady_clock::now() - written_ > kBetweenWrites)
    write();
}

// A file that is there is kept. It may be an earlier run's, or another process's of this run.
void CallTrace::claim_file() {
  const auto claim = [](const fs::path& path) {
    std::FILE* made = std::fopen(path.c_str(), "wx");
    if (made == nullptr && errno != EEXIST)
      throw std::runtime_error("cannot write " + path.string() + ": " + std::strerror(errno));
    if (made == nullptr) return false;
    std::fputs("# A trace is on its way.\n", made);
    std::fclose(made);
    return true;
  };
  has_file_ = true;
  if (claim(file_)) return;
  if (!fs::is_regular_file(fs::symlink_status(file_)))
    throw std::runtime_error(file_.string() + " is not a plain file");
  if (fs::is_empty(file_)) return;
  const fs::path taken = file_;
  for (int number = 2; !claim(file_); ++number)
    file_ = fs::path(taken).replace_extension(std::to_string(number) + taken.extension().string());
  std::fprintf(stderr, "gemmlab: %s is kept, and this trace goes to %s\n", taken.c_str(),
               file_.c_str());
}

void CallTrace::write() {
  if (cases_.empty()) return;
  if (!has_file_) claim_file();
  std::vector<std::pair<std::string_view, Tally>> sorted(cases_.begin(), cases_.end());
  std::ranges::stable_sort(sorted, std::greater(),
                           [](const auto& entry) { return entry.second.operations; });
  std::int64_t left_out = calls_not_kept_;
  const fs::path draft = file_.string() + "." + std::to_string(getpid()) + ".part";
  std::ofstream out(draft);
  out << "# A program's GEMM calls, with the most work first. To time them:\n"
         "#   runner --config THIS_FILE --variant matmul_auto,vendor\ncases:\n";
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const auto& [keys, tally] = sorted[at];
    if (at < kMostCasesWritten) {
      out << "  - {" << keys << ", count: " << tally.count << "}\n";
    } else {
      left_out += tally.count;
    }
  }
  if (left_out > 0) out << "# " << left_out << " more calls are left out.\n";
  out.close();
  if (!out) throw std::runtime_error("cannot write " + draft.string());
  fs::rename(draft, file_);
  written_ = std::chrono::steady_clock::now();
}

}  // namespace gemmlab::blas
