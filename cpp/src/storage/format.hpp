// What a document holds. format.cpp gives each member its key.
#pragma once

#include <optional>

#include "model/kept.hpp"
#include "storage/node.hpp"

namespace efakit::storage {

struct SampleRecord {
  SampleSummary summary;
  Matrix corr;
  /// Format 1 has none, and they are worked out again.
  std::optional<Findings> findings;
  Labels labels;
};

struct FitRecord {
  SampleRecord sample;
  FitOptions options;
  Extraction extraction;
  Rotated rotated;
  Findings choices;
  Kept kept;
};

/// Each writes a whole document in the present format, or reads one in any.
void exchange_document(Node root, FitRecord& fit);
void exchange_document(Node root, SampleRecord& sample);
void exchange_document(Node root, FitOptions& options);

}  // namespace efakit::storage
