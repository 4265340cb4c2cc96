# Simulates log values of mice in cages, with gaps, and stores lmerTest's tests. Run in this folder.
suppressPackageStartupMessages(library(lmerTest))
set.seed(1)
samples <- expand.grid(time = 0:2, mouse = 1:3, cage = 1:24)
samples <- with(samples, data.frame(
  sample = paste0("s", seq_along(time)), subject = paste0("c", cage, "m", mouse),
  cage = paste0("c", cage), group = c("A", "B")[cage %% 2 + 1], time = time
))
features <- 80
level <- function(unit, sd) rnorm(length(unique(unit)), sd = sd)[as.integer(factor(unit))]
values <- t(replicate(features, with(samples, {
  y <- runif(1, 3, 9) + level(cage, 0.3 * exp(rnorm(1, sd = 0.5))) +
    level(subject, 0.25 * exp(rnorm(1, sd = 0.3))) + level(sample, 0.25 * exp(rnorm(1, sd = 0.3))) +
    (group == "B") * (rnorm(1, sd = 0.25) + rnorm(1, sd = 0.08) * time)
  replace(round(y, 2), runif(length(y)) < runif(1, 0, 0.25), NA)
})))
dimnames(values) <- list(paste0("f", seq_len(features)), samples$sample)

tests <- t(apply(values, 1, function(y) {
  fit <- suppressMessages(lmer(y ~ group * factor(time) + (1 | cage) + (1 | subject), samples))
  table <- anova(fit)
  variances <- as.data.frame(VarCorr(fit))
  c(group = table[1, "Pr(>F)"], time = table[2, "Pr(>F)"], interaction = table[3, "Pr(>F)"],
    setNames(variances$vcov, tolower(variances$grp)))
}))
save <- function(x, file) {
  write.table(data.frame(id = rownames(x), x), file, sep = "\t", quote = FALSE, row.names = FALSE)
}
save(values, "values.tsv")
save(signif(tests, 5), "lmer.tsv")
write.table(samples, "samples.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
writeLines(c(R.version.string, paste("lmerTest", packageVersion("lmerTest"))), "versions.txt")
