// The whole public interface of efakit.
#pragma once

#include "efakit/choices.hpp"
#include "efakit/errors.hpp"
#include "efakit/execution.hpp"
#include "efakit/fit.hpp"
#include "efakit/matrix.hpp"
#include "efakit/moments.hpp"
#include "efakit/retention.hpp"
#include "efakit/rotation.hpp"
#include "efakit/sample.hpp"
