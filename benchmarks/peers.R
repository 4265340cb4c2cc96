# Usage: Rscript peers.R TASK COUNTS SAMPLES OUT GENES. With GENES > 0, a random sample is fitted.
#   voom:      a whole analysis that ignores the subjects; OUT gets the interaction test.
#   voomLmFit: a whole analysis with one shared correlation; OUT gets the interaction test,
#              and OUT.seconds the time of the fit alone.
#   nlme:      OUT gets the CPU seconds a gene of a CAR1 fit and of an unstructured fit.
suppressPackageStartupMessages(library(edgeR))
arguments <- commandArgs(trailingOnly = TRUE)
out <- arguments[4]
genes <- as.integer(arguments[5])
samples <- read.delim(arguments[3])
counts <- as.matrix(read.delim(arguments[2], check.names = FALSE)[samples$sample])
samples$at <- factor(samples$time)
X <- model.matrix(~ group * at, samples)
set.seed(1)
some <- function(total) if (genes) sample(total, genes) else seq_len(total)

if (arguments[1] != "nlme") {
  data <- DGEList(counts)
  data <- data[filterByExpr(data, X), , keep.lib.sizes = FALSE]
  data <- calcNormFactors(data[some(nrow(data)), ])
  seconds <- system.time(gcFirst = FALSE, fit <- eBayes(
    if (arguments[1] == "voom") lmFit(voom(data, X), X) else voomLmFit(data, X, block = samples$subject)
  ))
  write.table(topTable(fit, grep(":", colnames(X)), number = Inf), out, sep = "\t")
  cat(seconds[["elapsed"]], file = paste0(out, ".seconds"))
} else {
  library(nlme)
  v <- voom(counts, X, lib.size = apply(counts, 2, quantile, 0.75))
  samples$visit <- as.integer(samples$at)
  samples$tau <- c(0.26, 0.52, 1, 0)[samples$visit]
  chosen <- some(nrow(counts))
  structures <- list(corCAR1(form = ~ tau | subject), corSymm(form = ~ visit | subject))
  cat(sapply(structures, function(correlation) {
    system.time(for (gene in chosen) {
      data <- cbind(samples, y = v$E[gene, ], variance = 1 / v$weights[gene, ])
      try(gls(y ~ group * at, data, correlation = correlation, weights = ~ variance), silent = TRUE)
    })[["user.self"]] / length(chosen)
  }), file = out)
}
