// Whether a case can run, as far as that is known before it starts.
#pragma once

#include "measure/entrant.hpp"

namespace gemmlab {

struct TooLarge : Declined {
  using Declined::Declined;
};

// Makes the entrant's launch, or throws Declined.
void set_up(Entrant& entrant, const Task& task, const Protocol& protocol, Device& device,
            double free_on_host);
void require_time_to_emulate(double seconds_a_launch, const Protocol& protocol, const Task& task);

// These give the reason why it cannot run, or nothing.
std::string outside_limits(const VariantInfo& variant, const Task& task);
std::string too_large(const Footprint& needed, const Footprint& free, bool one_pool);

}  // namespace gemmlab
