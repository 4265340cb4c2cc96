"""The papers that the methods paragraph may cite, by how it cites them."""

REFERENCES = {
    "Anders and Huber 2010": "Anders S, Huber W (2010). Differential expression analysis for "
    "sequence count data. Genome Biology 11, R106.",
    "Bell and McCaffrey 2002": "Bell RM, McCaffrey DF (2002). Bias reduction in standard errors "
    "for linear regression with multi-stage samples. Survey Methodology 28, 169–181.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society Series B 57, 289–300.",
    "Bullard et al. 2010": "Bullard JH, Purdom E, Hansen KD, Dudoit S (2010). Evaluation of "
    "statistical methods for normalization and differential expression in mRNA-Seq experiments. "
    "BMC Bioinformatics 11, 94.",
    "Chen et al. 2016": "Chen Y, Lun ATL, Smyth GK (2016). From reads to genes to pathways: "
    "differential expression analysis of RNA-Seq experiments using Rsubread and the edgeR "
    "quasi-likelihood pipeline. F1000Research 5, 1438.",
    "Conesa et al. 2006": "Conesa A, Nueda MJ, Ferrer A, Talón M (2006). maSigPro: a method to "
    "identify significantly differential expression profiles in time-course microarray "
    "experiments. Bioinformatics 22, 1096–1102.",
    "Kenward and Roger 1997": "Kenward MG, Roger JH (1997). Small sample inference for fixed "
    "effects from restricted maximum likelihood. Biometrics 53, 983–997.",
    "Law et al. 2014": "Law CW, Chen Y, Shi W, Smyth GK (2014). voom: precision weights unlock "
    "linear model analysis tools for RNA-seq read counts. Genome Biology 15, R29.",
    "Liang and Zeger 2000": "Liang KY, Zeger SL (2000). Longitudinal data analysis of continuous "
    "and discrete responses for pre-post designs. Sankhyā Series B 62, 134–148.",
    "Liu and Xie 2020": "Liu Y, Xie J (2020). Cauchy combination test: a powerful test with "
    "analytic p-value calculation under arbitrary dependency structures. Journal of the American "
    "Statistical Association 115, 393–402.",
    "Lund et al. 2012": "Lund SP, Nettleton D, McCarthy DJ, Smyth GK (2012). Detecting "
    "differential expression in RNA-sequence data using quasi-likelihood with shrunken dispersion "
    "estimates. Statistical Applications in Genetics and Molecular Biology 11(5), Article 8.",
    "McCarthy and Smyth 2009": "McCarthy DJ, Smyth GK (2009). Testing significance relative to a "
    "fold-change threshold is a TREAT. Bioinformatics 25, 765–771.",
    "Nettleton et al. 2006": "Nettleton D, Hwang JTG, Caldo RA, Wise RP (2006). Estimating the "
    "number of true null hypotheses from a histogram of p values. Journal of Agricultural, "
    "Biological, and Environmental Statistics 11, 337–356.",
    "Nguyen and Nettleton 2020": "Nguyen Y, Nettleton D (2020). rmRNAseq: differential expression "
    "analysis for repeated-measures RNA-seq data. Bioinformatics 36, 4432–4439.",
    "Nueda et al. 2014": "Nueda MJ, Tarazona S, Conesa A (2014). Next maSigPro: updating maSigPro "
    "bioconductor package for RNA-seq time series. Bioinformatics 30, 2598–2602.",
    "Robinson and Oshlack 2010": "Robinson MD, Oshlack A (2010). A scaling normalization method "
    "for differential expression analysis of RNA-seq data. Genome Biology 11, R25.",
    "Smyth 2004": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing "
    "differential expression in microarray experiments. Statistical Applications in Genetics and "
    "Molecular Biology 3(1), Article 3.",
    "Storey 2002": "Storey JD (2002). A direct approach to false discovery rates. Journal of the "
    "Royal Statistical Society Series B 64, 479–498.",
    "Urbut et al. 2019": "Urbut SM, Wang G, Carbonetto P, Stephens M (2019). Flexible statistical "
    "methods for estimating and testing effects in genomic studies with multiple conditions. "
    "Nature Genetics 51, 187–195.",
    "Wu and Smyth 2012": "Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting "
    "for inter-gene correlation. Nucleic Acids Research 40, e133.",
}


def cited_in(text: str) -> list[str]:
    text = text.replace("(", "")  # Smyth (2004) or (Smyth 2004)
    return [reference for citation, reference in REFERENCES.items() if citation in text]
