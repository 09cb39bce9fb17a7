// Covariance and correlation of the columns of a matrix whose rows are observations, at once or chunk by chunk.
#pragma once

#include <gridstride/elementwise.hpp>
#include <gridstride/gram.hpp>

namespace gridstride {

struct CovarianceOptions {
  int ddof = 1;  ///< The scatter is divided by count - ddof; the result is NaN unless that is positive.
};

namespace detail {

template <class Exec, class V, class Out>
void run_statistic(const Call<Exec>& call, const V& v, const Out& out, Statistic statistic, int ddof) {
  const auto rows = input_of(v);
  require_shape(call.name, argument("out", out), {rows.columns, rows.columns}, {argument("v", v)});
  require_apart(call.name, argument("out", out), {argument("v", v)});
  run(call, StatisticProblem<ValueOf<V>, ValueOf<Out>>{rows, statistic, ddof, matrix_of(out)});
}

}  // namespace detail

template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> Out>
requires MatrixAtLeast<Out, ValueOf<V>>
void covariance(Context<Exec>& context, const V& v, const Out& out, const CovarianceOptions& options = {},
                const Plan& plan = {}) {
  detail::run_statistic<Exec>({"covariance", context, plan}, v, out, detail::Statistic::covariance, options.ddof);
}

/// Pearson's coefficients. A constant column gives NaN.
template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> Out>
requires MatrixAtLeast<Out, ValueOf<V>>
void correlation(Context<Exec>& context, const V& v, const Out& out, const Plan& plan = {}) {
  detail::run_statistic<Exec>({"correlation", context, plan}, v, out, detail::Statistic::correlation, 0);
}

/// The count, the column means and the scatter matrix of all the rows added so far, in double.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class Moments {
 public:
  Moments(Context<Exec>& context, Index columns) : columns_(columns) {
    if (columns < 0 || columns > max_columns) {
      throw Error("Moments", "columns is " + std::to_string(columns) + " but must be between 0 and " +
                                 std::to_string(max_columns));
    }
    refuse_capture("Moments", context);
    try {
      values_ = Values(Kokkos::view_alloc(context.execution_space(), "gridstride::moments"), columns * (2 + columns));
    } catch (const std::exception&) {
      throw Error("Moments", "out of memory for the scatter matrix of " + std::to_string(columns) + " columns");
    }
  }

  // A copy would share the sums but not the count. Merge into an empty state instead.
  Moments(const Moments&) = delete;
  Moments& operator=(const Moments&) = delete;
  Moments(Moments&&) noexcept = default;
  Moments& operator=(Moments&&) noexcept = default;
  ~Moments() = default;

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// Adds any number of rows, none included.
  template <MatrixFor<Exec> V>
  requires Real<ValueOf<V>>
  void add(Context<Exec>& context, const V& rows, const Plan& plan = {}) {
    const auto matrix = detail::input_of(rows);
    const Index added = matrix.rows;
    detail::require_shape("Moments::add", detail::argument("rows", rows), {added, columns_}, {});
    refuse_capture("Moments::add", context);
    detail::run<Exec>({"Moments::add", context, plan}, detail::AddRowsProblem<ValueOf<V>>{data(), matrix});
    if (!context.is_rehearsing()) count_ += matrix.rows;
  }

  /// Adds the rows that `other` has seen. Work on it through another Context must have been fenced.
  void merge(Context<Exec>& context, const Moments& other) {
    if (other.columns_ != columns_) {
      throw Error("Moments::merge",
                  "other has " + std::to_string(other.columns_) + " columns but must have " + std::to_string(columns_));
    }
    refuse_capture("Moments::merge", context);
    detail::run<Exec>({"Moments::merge", context, {}}, detail::MergeMomentsProblem{data(), other.data()});
    if (!context.is_rehearsing()) count_ += other.count_;
  }

  /// With `count()`, the whole state, for a checkpoint or a message: each column's mean as the sum of a high and a low
  /// part, then the scatter matrix. It means nothing while the count is 0.
  [[nodiscard]] Kokkos::View<const double*, typename Exec::memory_space> sums() const { return values_; }

  /// Takes the state that `count()` and `sums()` gave.
  template <VectorFor<Exec> Sums>
  requires Holding<Sums, 1, double>
  void restore(Context<Exec>& context, Index count, const Sums& sums) {
    detail::require_shape("Moments::restore", detail::argument("sums", sums), {columns_ * (2 + columns_)}, {});
    detail::require_at_least("Moments::restore", "count", count, 0);
    refuse_capture("Moments::restore", context);
    gridstride::copy(context, sums, values_);
    if (!context.is_rehearsing()) count_ = count;
  }

  /// Forgets all rows.
  void clear() { count_ = 0; }

  template <OutputFor<Exec> Out>
  requires Real<ValueOf<Out>> &&(Out::rank() == 1) void mean(Context<Exec>& context, const Out& out) const {
    read("Moments::mean", context, detail::Statistic::mean, 0, out);
  }

  /// The sum of the outer products of the centred rows.
  template <OutputFor<Exec> Out>
  requires MatrixAtLeast<Out, float>
  void scatter(Context<Exec>& context, const Out& out) const {
    read("Moments::scatter", context, detail::Statistic::scatter, 0, out);
  }

  template <OutputFor<Exec> Out>
  requires MatrixAtLeast<Out, float>
  void covariance(Context<Exec>& context, const Out& out, const CovarianceOptions& options = {}) const {
    read("Moments::covariance", context, detail::Statistic::covariance, options.ddof, out);
  }

  template <OutputFor<Exec> Out>
  requires MatrixAtLeast<Out, float>
  void correlation(Context<Exec>& context, const Out& out) const {
    read("Moments::correlation", context, detail::Statistic::correlation, 0, out);
  }

 private:
  using Values = Kokkos::View<double*, typename Exec::memory_space>;
  static constexpr Index max_columns = Index{1} << 20;

  static void refuse_capture(const char* name, Context<Exec>& context) {
    const detail::Workspace::Scope scope(context.state().workspace, name);
    context.state().workspace.refuse_capture("the count of rows is kept on the host");
  }

  [[nodiscard]] detail::MomentsData data() const {
    return {count_, columns_, reinterpret_cast<detail::PreciseMean*>(values_.data()), values_.data() + 2 * columns_};
  }

  template <class Out>
  void read(const char* name, Context<Exec>& context, detail::Statistic statistic, int ddof, const Out& out) const {
    const detail::Argument result = detail::argument("out", out);
    if constexpr (Out::rank() == 1) {
      detail::require_shape(name, result, {columns_}, {});
    } else {
      detail::require_shape(name, result, {columns_, columns_}, {});
    }
    detail::require_apart(name, result, {});
    refuse_capture(name, context);
    const auto matrix = detail::matrix_of(out);
    detail::run<Exec>({name, context, {}},
                      detail::ReadMomentsProblem<ValueOf<Out>>{data(), statistic, ddof,
                                                               Out::rank() == 1 ? matrix.transposed() : matrix});
  }

  Index count_ = 0;
  Index columns_;
  Values values_;  // The means, two doubles each, and then the scatter.
};

}  // namespace gridstride
