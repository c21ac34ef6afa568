#pragma once

#include <libpq-fe.h>

#include <span>
#include <string>
#include <vector>

#include "core/handle.hpp"
#include "sql/database.hpp"

// Values in PostgreSQL's binary format.
namespace dmarc::sql {

using Result = Handle<PGresult, PQclear>;

// Gathers the fields of one array.
class WireArray {
 public:
  void add(const Value& value);
  [[nodiscard]] bool all_null() const { return element_type_ == 0; }

 private:
  friend class WireParameters;
  Oid element_type_ = 0;
  std::int32_t count_ = 0;
  std::string fields_;
};

// A statement's parameters, as libpq takes them. It refers to the text and bytes that it is given.
class WireParameters {
 public:
  WireParameters() = default;
  // NULLs are left out, as in_postgres_dialect() expects.
  explicit WireParameters(std::span<const Value> values);
  void add(const WireArray& array);

  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;

 private:
  void refer(Oid type, std::string_view bytes);
  void keep(Oid type, std::string bytes);

  std::vector<std::unique_ptr<std::string>> kept_;
};

// The data of a binary COPY.
class WireRows {
 public:
  void add(std::span<const Value> row);
  std::string finish() &&;

 private:
  std::string bytes_{"PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19};
};

// Numbers of any type, and truth values, are integers.
Value value_at(const PGresult* result, int row, int column);

Rows rows_of(Result result);

}  // namespace dmarc::sql
