# Writes the tables behind efakit.datasets. From the repository's root: Rscript python/efakit/data/export.R

export <- function(table, name, row_names = FALSE) {
  path <- file.path("python", "efakit", "data", paste0(name, ".csv"))
  write.csv(table, path, row.names = row_names, quote = FALSE)
}

tests <- lavaan::HolzingerSwineford1939[paste0("x", 1:9)]
names(tests) <- c(
  "visual_perception", "cubes", "lozenges",
  "paragraph_comprehension", "sentence_completion", "word_meaning",
  "addition", "counting_dots", "straight_curved_capitals"
)
export(tests, "holzinger_swineford")

harman <- datasets::Harman74.cor$cov
colnames(harman) <- tolower(gsub("([a-z])([A-Z])", "\\1_\\2", colnames(harman)))
colnames(harman) <- sub("pargraph", "paragraph", colnames(harman))
export(harman, "harman74")

states <- datasets::state.x77
colnames(states) <- c(
  "population", "income", "illiteracy", "life_expectancy", "murder", "high_school", "frost", "area"
)
options(scipen = 10)
export(data.frame(state = rownames(states), states), "us_states")
