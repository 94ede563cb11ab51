// Joins the core's parts for one command line: a worker, a catalogue, the planner and a sweep.
#pragma once

#include "plan/planner.hpp"
#include "run/sweep.hpp"

namespace runner {

struct JobRequest {
  gemmlab::Layers layers;
  std::string cache_dir, python;
  bool in_process = false;
  bool no_vendor = false;
  gemmlab::OnError on_error = gemmlab::OnError::kStop;
  bool gpu_for_each_task = false;  // each of srun's tasks on this node takes its own GPU
};

// While this is set, jobs use its worker and start none of their own.
std::weak_ptr<gemmlab::Worker>& shared_worker();

class Job {
 public:
  // Reads the config and the user's files, so that a mistake in them is refused before any work.
  explicit Job(JobRequest request);

  // The config, without the entries under the file's `cases`.
  [[nodiscard]] const gemmlab::Config& config() const { return config_; }
  const gemmlab::BackendStatus& probe(const gemmlab::BackendTraits& backend) {
    return worker_->probe(backend);
  }

  [[nodiscard]] const JobRequest& request() const { return request_; }

  // Loads the kernels for a backend, which needs no device.
  const gemmlab::Catalogue& load_kernels(const gemmlab::BackendTraits& backend);
  // Opens the device that the config asks for, and loads the kernels for its backend.
  gemmlab::Sweep& open_device();

  // Call these only after the kernels are loaded.
  [[nodiscard]] std::vector<gemmlab::Plan> plans(gemmlab::Selection selection) const;
  [[nodiscard]] bool has_faulty_files() const { return catalogue_->has_faulty_kernels(); }
  // Sizes that the config leaves open get the default for the device.
  [[nodiscard]] std::vector<gemmlab::Group> groups_of(std::span<const gemmlab::Plan> plans) const;
  [[nodiscard]] std::vector<gemmlab::Group> groups(gemmlab::Selection selection) const {
    return groups_of(plans(selection));
  }

 private:
  [[nodiscard]] std::string python() const;
  void fall_back();
  void start_python_if_needed(const gemmlab::BackendTraits& backend);
  void add_wishes_of(const gemmlab::Config& config);

  JobRequest request_;
  gemmlab::Config config_;
  gemmlab::UserKernels users_;
  std::optional<gemmlab::ScratchFolder> folder_of_matrices_;
  std::shared_ptr<gemmlab::Worker> worker_;
  std::unique_ptr<gemmlab::Catalogue> catalogue_;
  std::unique_ptr<gemmlab::Sweep> sweep_;
  bool without_gpu_ = false, has_python_ = false, has_wished_for_c_ = false;
};

// The names of the kernels that a run is about: the user's, or without any, all but the vendor's.
std::set<std::string> subjects_of(std::span<const gemmlab::Plan> plans);

}  // namespace runner
