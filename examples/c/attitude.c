/* Fits two factors, saves the model, loads it again and scores a row. The data are the percentages of
 * favourable answers in 30 departments, from Chatterjee and Price (1977), as attitude in R. */
#include <efakit/efakit.h>
#include <stdio.h>
#include <stdlib.h>

enum { n_rows = 30, n_variables = 7, n_factors = 2 };

static const char* const names[n_variables] = {"rating", "complaints", "privileges", "learning",
                                               "raises", "critical",   "advance"};
static const double answers[n_rows][n_variables] = {
    {43, 51, 30, 39, 61, 92, 45}, {63, 64, 51, 54, 63, 73, 47}, {71, 70, 68, 69, 76, 86, 48},
    {61, 63, 45, 47, 54, 84, 35}, {81, 78, 56, 66, 71, 83, 47}, {43, 55, 49, 44, 54, 49, 34},
    {58, 67, 42, 56, 66, 68, 35}, {71, 75, 50, 55, 70, 66, 41}, {72, 82, 72, 67, 71, 83, 31},
    {67, 61, 45, 47, 62, 80, 41}, {64, 53, 53, 58, 58, 67, 34}, {67, 60, 47, 39, 59, 74, 41},
    {69, 62, 57, 42, 55, 63, 25}, {68, 83, 83, 45, 59, 77, 35}, {77, 77, 54, 72, 79, 77, 46},
    {81, 90, 50, 72, 60, 54, 36}, {74, 85, 64, 69, 79, 79, 63}, {65, 60, 65, 75, 55, 80, 60},
    {65, 70, 46, 57, 75, 85, 46}, {50, 58, 68, 54, 64, 78, 52}, {50, 40, 33, 34, 43, 64, 33},
    {64, 61, 52, 62, 66, 80, 41}, {53, 66, 52, 50, 63, 80, 37}, {40, 37, 42, 58, 50, 57, 49},
    {63, 54, 42, 48, 66, 75, 33}, {66, 77, 66, 63, 88, 76, 72}, {78, 75, 58, 74, 80, 78, 49},
    {48, 57, 44, 45, 51, 83, 38}, {85, 85, 71, 71, 77, 74, 55}, {82, 82, 39, 59, 64, 78, 39},
};

static void check(int status) {
  if (status == EFAKIT_OK) return;
  fprintf(stderr, "Error %d: %s\n", status, efakit_error_message());
  exit(EXIT_FAILURE);
}

static void print_fit(const efakit_fit* fit) {
  efakit_result *loadings, *uniquenesses, *findings;
  check(efakit_fit_result(fit, "loadings", NULL, &loadings));
  check(efakit_fit_result(fit, "uniquenesses", NULL, &uniquenesses));
  check(efakit_fit_result(fit, "findings", NULL, &findings));

  const double* by_column = efakit_result_numbers(loadings);
  printf("%-10s %9s %9s %11s\n", "", "factor 1", "factor 2", "uniqueness");
  for (int i = 0; i < n_variables; ++i) {
    printf("%-10s %9.3f %9.3f %11.3f\n", names[i], by_column[i], by_column[i + n_variables],
           efakit_result_numbers(uniquenesses)[i]);
  }
  /* Column 2 has the English text. */
  for (int64_t i = 0; i < efakit_result_rows(findings); ++i) puts(efakit_result_text(findings, i, 2, NULL));

  efakit_result_free(loadings);
  efakit_result_free(uniquenesses);
  efakit_result_free(findings);
}

/* The text is JSON. Write it to a file, and Python opens it with Fit.from_dict(json.load(file)). */
static efakit_result* fit_and_save(void) {
  const efakit_data rows = {answers, n_rows, n_variables, n_variables, 1, EFAKIT_DOUBLE};
  efakit_options* options;
  check(efakit_options_new(&options));
  check(efakit_set_texts(options, "names", names, n_variables));
  check(efakit_set_number(options, "n_factors", n_factors));
  check(efakit_set_text(options, "rotation", "varimax"));

  efakit_sample* sample;
  efakit_fit* fit;
  efakit_result* stored;
  check(efakit_sample_from_data(&rows, options, &sample));
  check(efakit_fit_new(sample, options, &fit));
  print_fit(fit);
  check(efakit_fit_save(fit, options, &stored));

  efakit_options_free(options);
  efakit_sample_free(sample);
  efakit_fit_free(fit);
  return stored;
}

int main(void) {
  efakit_result* stored = fit_and_save();
  int64_t length;
  const char* text = efakit_result_text(stored, 0, 0, &length);

  efakit_fit* fit;
  efakit_scorer* scorer;
  check(efakit_fit_load(text, length, NULL, &fit));
  check(efakit_scorer_new(fit, NULL, &scorer));

  const efakit_data first = {answers[0], 1, n_variables, n_variables, 1, EFAKIT_DOUBLE};
  double scores[n_factors];
  check(efakit_score(scorer, &first, scores, n_factors));
  printf("The first department scores %.3f and %.3f.\n", scores[0], scores[1]);

  efakit_result_free(stored);
  efakit_fit_free(fit);
  efakit_scorer_free(scorer);
  return EXIT_SUCCESS;
}
