// The one header that a stack or transpose variant needs.
#pragma once

#include <algorithm>
#include <gemmlab/operands.hpp>
#include <gemmlab/variant.hpp>
