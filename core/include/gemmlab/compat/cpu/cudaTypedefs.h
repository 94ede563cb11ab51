// The types of the driver's functions.
#pragma once

#include "driver_api.hpp"
