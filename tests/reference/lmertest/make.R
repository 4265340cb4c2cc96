# Simulates a study with a random intercept, and tests it with lmerTest. Run in this folder.
library(lmerTest)
set.seed(1)
options(contrasts = c("contr.sum", "contr.poly"))

sheet <- expand.grid(time = c(0, 6, 12, 18), number = 1:12, diet = c("chow", "fat"), strain = c("WT", "KO"))
sheet$subject <- with(sheet, paste0(strain, diet, number))
sheet$titre <- round(rnorm(48, 10, 3), 1)[factor(sheet$subject)]
sheet$score <- round(sheet$titre + rnorm(nrow(sheet), 0, 2), 1)
sheet <- sheet[runif(nrow(sheet)) > 0.05, names(sheet) != "number"]
sheet$sample <- paste0("s", seq_len(nrow(sheet)))
values <- t(replicate(60, round(8 + rnorm(48)[factor(sheet$subject)] + rnorm(nrow(sheet), 0, 0.7), 2)))
dimnames(values) <- list(paste0("p", 1:60), sheet$sample)

data <- within(sheet, {
  visit <- factor(time)
  x <- titre - mean(titre)
  between <- ave(score, subject) - mean(score)
  within <- score - ave(score, subject)
  cosine <- cos(2 * pi * time / 24)
  sine <- sin(2 * pi * time / 24)
  later <- outer(time, c(6, 12, 18), "==") * (diet == "fat")
})

one_feature <- function(y) {
  fit <- function(terms) lmer(as.formula(paste("y ~", terms, "+ (1 | subject)")), cbind(data, y = y))
  f <- function(terms, rows, type = 3) anova(fit(terms), type = type)[rows, "F value"]
  model <- fit("diet * (cosine + sine)")
  jointly <- function(columns) contestMD(model, diag(6)[columns, ])[["F value"]]
  c(
    factors = setNames(
      f("strain * diet * visit", TRUE),
      c("strain", "diet", "time", "strain_x_diet", "strain_x_time", "diet_x_time", "strain_x_diet_x_time")
    ),
    trait = setNames(f("(diet + x) * visit", c("x", "x:visit")), c("titre", "titre_x_time")),
    varying = setNames(
      f("(diet + between) * visit + within", c("between", "within", "between:visit")),
      c("score_between_subjects", "score_within_subjects", "score_x_time")
    ),
    rhythm = c(rhythm = jointly(3:6), interaction = jointly(5:6)),
    randomised = c(interaction = f("visit + later", "later")),
    formula = setNames(
      f("diet + visit * titre", c("titre", "visit:titre"), type = 2), c("titre", "titre_x_time")
    )
  )
}

save <- function(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
save(sheet, "samples.tsv")
save(data.frame(id = rownames(values), values), "values.tsv")
save(signif(t(apply(values, 1, one_feature)), 4), "f.tsv")
writeLines(c(R.version.string, paste("lmerTest", packageVersion("lmerTest"))), "versions.txt")
