// Times the library without Python, for bench_interfaces.py. It prints the best times in seconds.
//   efakit_bench fit N P M < P x P doubles
//     The ML fit of a correlation matrix.
//   efakit_bench score N P M ROWS ORDER < N x P doubles, row by row
//     A Scorer on the first ROWS rows, in C or F order. Then Eigen's product of those rows with its weights.
#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "efakit/execution.hpp"
#include "efakit/fit.hpp"
#include "efakit/scores.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

using efakit::Index;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The work is repeated between readings of the clock, which take longer than scoring a row.
template <class Work>
double best_time(const Work& work, Index repeats = 1, double seconds = 0.5) {
  // Through a pointer that the compiler cannot follow, so that it leaves no repetition out.
  void (*volatile call)(const Work&) = [](const Work& each) { each(); };
  Seconds best = Seconds::max();
  for (const auto end = Clock::now() + Seconds(seconds); Clock::now() < end;) {
    const auto start = Clock::now();
    for (Index i = 0; i < repeats; ++i) call(work);
    best = std::min<Seconds>(best, Clock::now() - start);
  }
  return best.count() / static_cast<double>(repeats);
}

RowMajor read_matrix(Index rows, Index cols) {
  RowMajor values(rows, cols);
  const auto count = static_cast<std::size_t>(values.size());
  if (std::fread(values.data(), sizeof(double), count, stdin) != count)
    throw std::invalid_argument("short matrix");
  return values;
}

void time_fit(Index n, Index p, Index m) {
  const Eigen::MatrixXd corr = read_matrix(p, p);
  const efakit::FitOptions options{.n_starts = 1};
  const auto fit = [&] { return efakit::fit(efakit::Sample::from_matrix(corr, n), m, options); };
  std::cout << best_time(fit) << '\n';
}

/// The bare product neither centres nor looks for gaps, and takes the weights in the order that suits it.
template <class Rows>
void time_scores(const efakit::Scorer& scorer, const Rows& rows) {
  const efakit::Matrix given = scorer.weights();
  const Eigen::MatrixXd weights = Eigen::Map<const Eigen::MatrixXd>(given.data(), given.rows(), given.cols());
  const RowMajor by_rows = weights;
  const efakit::DataView view = rows;
  Rows out(rows.rows(), weights.cols());
  const Index repeats = 1 + (100'000 / rows.size());
  const auto bare = [&](const auto& right) {
    if (rows.rows() == 1) return best_time([&] { out.row(0).noalias() = rows.row(0) * right; }, repeats, 0.1);
    return best_time([&] { out.noalias() = rows * right; }, repeats, 0.1);
  };
  const std::span buffer(out.data(), static_cast<std::size_t>(out.size()));
  std::cout << best_time([&] { scorer.score_into(view, buffer); }, repeats, 0.1) << ' '
            << std::min(bare(weights), bare(by_rows)) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto number = [&](std::size_t position) -> Index { return std::stol(words.at(position)); };
  if (words.size() == 4 && words[0] == "fit") {
    time_fit(number(1), number(2), number(3));
  } else if (words.size() == 6 && words[0] == "score") {
    const RowMajor data = read_matrix(number(1), number(2));
    const efakit::Scorer scorer(efakit::fit(efakit::Sample(data), number(3), {.n_starts = 1}));
    const RowMajor rows = data.topRows(std::min(number(4), number(1)));
    words[5] == "F" ? time_scores(scorer, Eigen::MatrixXd(rows)) : time_scores(scorer, rows);
  } else {
    throw std::invalid_argument("usage: efakit_bench fit N P M, or efakit_bench score N P M ROWS ORDER");
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
