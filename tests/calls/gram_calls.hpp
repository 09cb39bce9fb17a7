// Gram matrices and moments. The result may be f64 where the input is f32.
#pragma once

#include <memory>

#include "calls/calls.hpp"

namespace suite {

enum class Statistic { mean, scatter, covariance, correlation };

namespace call {

void gram(const Session& session, const Operand& v, const Operand& m, Scaling scaling = {}, const Plan& plan = {});
void weighted_gram(const Session& session, const Operand& v, const Operand& weights, const Operand& m,
                   Scaling scaling = {}, const Plan& plan = {});
void covariance(const Session& session, const Operand& v, const Operand& out, int ddof = 1, const Plan& plan = {});
void correlation(const Session& session, const Operand& v, const Operand& out, const Plan& plan = {});

// A gridstride::Moments on the session's execution space.
class Moments {
 public:
  Moments(const Session& session, Index columns);

  Index count() const;
  void add(const Operand& rows, const Plan& plan = {}) const;
  void merge(const Moments& other) const;
  void read(Statistic statistic, const Operand& out, int ddof = 1) const;

 private:
  const Session* session_;
  std::shared_ptr<void> state_;
};

}  // namespace call
}  // namespace suite
