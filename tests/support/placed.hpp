// An array in a backend's memory, with poison before it, after it and in every gap between its elements.
// Poison is a NaN, so a stray read spoils the result; a stray write or a missing one shows when the array is read back.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "support/layout.hpp"
#include "support/session.hpp"

namespace suite {

using Bytes = std::vector<unsigned char>;

class Placed : public Operand {
 public:
  enum class Role { input, output };

  // Every element is poison. The test fails if an input has changed when it goes out of scope.
  Placed(const Session& session, Role role, Type element_type, const Shape& extents, const Layout& layout);
  Placed(const Session& session, Role role, const Array& array, const Layout& layout);
  Placed(Placed&&) = default;
  ~Placed();

  Operand operand() const { return {type, data, shape, strides}; }

  void fill(Real value);
  // Queues a slow kernel and then a copy of an array of the same shape and layout, and waits for neither.
  void fill_late_from(const Placed& source) const;

  // The elements. Fails the test if one is still poison, or if anything around them has been written.
  Array read() const;
  // The whole allocation, bit for bit.
  Bytes bytes() const;
  bool unchanged() const;

 private:
  Placed(const Session& session, Role role, Type element_type, const Shape& extents, const Layout& layout,
         const Real* values, Index value_stride);
  void write(const Real* values, Index value_stride);
  std::size_t lead_bytes() const { return data - memory_.get(); }

  const Session* session_;
  Role role_;
  Bytes image_;  // what was put into the allocation
  std::shared_ptr<std::byte> memory_;
};

}  // namespace suite
