#pragma once

#include <vector>

#include "sql/postgres/session.hpp"

namespace dmarc::sql {

// The rows of bulk inserts, held back so that each table's go in one statement.
class HeldRows {
 public:
  void add(const BulkInsert& into, std::span<const Value> row);
  [[nodiscard]] bool full() const;
  void send(Session& session);
  void clear();

 private:
  struct Batch {
    const BulkInsert* into = nullptr;
    WireRows rows;                   // for COPY
    std::vector<WireArray> columns;  // for ON CONFLICT, which COPY does not have
  };
  static void upsert(Session& session, const Batch& batch);

  std::vector<Batch> batches_;
  std::size_t bytes_ = 0;
};

}  // namespace dmarc::sql
