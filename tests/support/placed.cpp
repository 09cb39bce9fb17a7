#include "support/placed.hpp"

#include <algorithm>
#include <cstring>

#include <gtest/gtest.h>

namespace suite {
namespace {

constexpr Index guard_elements = 128;

// Repeated, this byte is a NaN in both floating types, and not one that arithmetic makes.
constexpr unsigned char floating_poison = 0xFF;
constexpr unsigned char integer_poison = 0x5A;

unsigned char poison_of(Type type) { return is_integer(type) ? integer_poison : floating_poison; }

Index span_of(const Operand& operand) {
  if (element_count(operand.shape) == 0) return 0;
  Index last = 0;
  for (std::size_t d = 0; d < operand.shape.size(); ++d) last += (operand.shape[d] - 1) * operand.strides[d];
  return last + 1;
}

// Calls f(row-by-row position, offset in elements) for each element.
template <class F>
void for_each_element(const Operand& operand, const F& f) {
  std::array<Index, 3> extents{1, 1, 1};
  std::array<Index, 3> strides{};
  const std::size_t absent = extents.size() - operand.shape.size();
  for (std::size_t d = 0; d < operand.shape.size(); ++d) {
    extents.at(absent + d) = operand.shape[d];
    strides.at(absent + d) = operand.strides[d];
  }
  Index position = 0;
  for (Index i = 0; i < extents[0]; ++i) {
    for (Index j = 0; j < extents[1]; ++j) {
      for (Index k = 0; k < extents[2]; ++k) f(position++, i * strides[0] + j * strides[1] + k * strides[2]);
    }
  }
}

}  // namespace

Placed::Placed(const Session& session, Role role, Type element_type, const Shape& extents, const Layout& layout,
               const Real* values, Index value_stride)
    : Operand{element_type, nullptr, extents, layout.strides(extents)}, session_(&session), role_(role) {
  const Index lead = guard_elements + layout.offset;
  const Index trail = exact_allocations() ? 0 : guard_elements;
  image_.assign((lead + span_of(*this) + trail) * size_of(type), poison_of(type));
  memory_ = session.allocate(image_.size());
  data = memory_.get() + lead * size_of(type);
  write(values, value_stride);
}

Placed::Placed(const Session& session, Role role, Type element_type, const Shape& extents, const Layout& layout)
    : Placed(session, role, element_type, extents, layout, nullptr, 0) {}

Placed::Placed(const Session& session, Role role, const Array& array, const Layout& layout)
    : Placed(session, role, array.type, array.shape, layout, array.values.data(), 1) {}

Placed::~Placed() {
  if (!memory_ || role_ != Role::input) return;
  try {
    EXPECT_TRUE(unchanged()) << "the input of shape " << name_of(shape) << " was written to";
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
  }
}

void Placed::write(const Real* values, Index value_stride) {
  if (values != nullptr) {
    unsigned char* const first = image_.data() + lead_bytes();
    with_type(type, [&]<class T>(T) {
      for_each_element(*this, [&](Index position, Index offset) {
        const auto element = static_cast<T>(values[position * value_stride]);
        std::memcpy(first + offset * sizeof(T), &element, sizeof(T));
      });
    });
  }
  session_->transfer(memory_.get(), image_.data(), image_.size());
}

void Placed::fill(Real value) { write(&value, 0); }

void Placed::fill_late_from(const Placed& source) const {
  session_->copy_after_delay(memory_.get(), source.memory_.get(), image_.size());
}

bool Placed::unchanged() const { return bytes() == image_; }

Bytes Placed::bytes() const {
  Bytes now(image_.size());
  session_->transfer(now.data(), memory_.get(), now.size());
  return now;
}

Array Placed::read() const {
  Bytes now = bytes();
  const Bytes poison(now.size(), poison_of(type));
  unsigned char* const first = now.data() + lead_bytes();
  Array array{type, shape, std::vector<Real>(element_count(shape))};
  Index unwritten = 0;
  with_type(type, [&]<class T>(T element) {
    for_each_element(*this, [&](Index position, Index offset) {
      unsigned char* const place = first + offset * sizeof(T);
      if (std::memcmp(place, poison.data(), sizeof(T)) == 0) ++unwritten;
      std::memcpy(&element, place, sizeof(T));
      std::memcpy(place, poison.data(), sizeof(T));
      array.values[position] = element;
    });
  });
  EXPECT_EQ(unwritten, 0) << "elements of " << name_of(shape) << " were not written, or were made from poison";
  EXPECT_TRUE(now == poison) << "a write strayed outside " << name_of(shape);
  return array;
}

}  // namespace suite
