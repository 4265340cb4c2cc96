<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.0</token>

    <xml name="header">
        <edam_topics>
            <edam_topic>topic_3308</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>operation_3223</edam_operation>
        </edam_operations>
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">kairoseq</requirement>
        </requirements>
        <required_files>
            <include path="arrange_outputs.py"/>
            <include path="enrichment_inputs.py"/>
        </required_files>
        <version_command><![CDATA[kairoseq --version]]></version_command>
    </xml>

    <xml name="environment">
        <environment_variables>
            <environment_variable name="KAIROSEQ_FRONT_END">galaxy</environment_variable>
        </environment_variables>
    </xml>

    <!-- Command. All typed text and every dataset's name passes through quote(). -->

    <token name="@STAGE_INPUTS@"><![CDATA[
#import re
#from shlex import quote

## Each role's columns, picked or typed.
#set $picked = {
    'subject': $sampling.subject if $sampling.repeated == 'yes' else None,
    'time': $time, 'group': $group, 'covariate': $covariate, 'categorical': $categorical,
    'numeric': $study.numeric, 'trait': $study.get('trait'), 'nested_in': $study.nested_in,
    'split_by': $study.split_by, 'sum_runs_by': $study.sum_runs_by, 'as_is': $study.as_is,
    'sample_column': $advanced.sample_column,
}
#set $columns = {}
#for $role, $picker in $picked.items()
    #set $names = (str($picker) if $picker else '') + ',' + str($typed.get('typed_' + $role) or '')
    #set $columns[$role] = list(filter(None, map(str.strip, $names.split(','))))
#end for
#set $where = 'If its list is empty or wrong, as for Excel, semicolon and .h5ad files, type its name under "Columns by name".'
#if $source.kind != 'cells' and not $samples and not ($source.kind == 'matrix' and $source.matrix.is_of_type('h5ad'))
    echo 'Choose a sample sheet.' >&2 && exit 2 &&
#elif $sampling.repeated == 'yes' and not $columns['subject']
    echo 'Pick the subject column, or answer No to "Were the same subjects sampled more than once?" $where' >&2 && exit 2 &&
#elif $sampling.repeated == 'no' and $columns['subject']
    echo 'A subject column is typed under "Columns by name". Clear it, or answer Yes to "Were the same subjects sampled more than once?"' >&2 && exit 2 &&
#elif not $columns['time']
    echo 'Pick the time column. $where' >&2 && exit 2 &&
#end if

## A link is named as its dataset is, so that messages and reports name what the user sees.
## The engine matches a sample's id despite replaced punctuation.
#def linked($folder, $dataset)
    #set $name = re.sub(r'^[.~]|[/\x00-\x1f]|^$', '_', str($dataset.element_identifier))
    #return $folder + '/' + $name.encode()[:250].decode(errors='ignore')
#end def
#set $files = [('samples', $samples), ('tx2gene', $source.get('tx2gene')), ('annotation', $genes.annotation)]
#for $dataset in $genes.gene_sets or []
    #silent $files.append(('gene-sets', $dataset))
#end for
#set $options = []
#for $number, ($option, $dataset) in enumerate($files)
    #if $dataset
        #set $link = $linked('input' + str($number), $dataset)
        mkdir input$number && ln -s '$dataset' ${quote($link)} &&
        #silent $options.append(($option, $link))
    #end if
#end for
mkdir counts &&
#for $dataset in $source.files if $source.kind == 'files' else [$source.get('matrix') or $source.cells]
    #set $link = $linked('counts', $dataset)
    ln -s '$dataset' ${quote($link)} &&
#end for
#set $counts = 'counts' if $source.kind == 'files' else $link
#for $role, $names in $columns.items()
    #for $name in $names
        #silent $options.append(($role.replace('_', '-'), $name))
    #end for
#end for

## An option, unless its field is empty.
#def given($flag, $field)
    #set $text = '' if $field.value is None else str($field).strip()
    #return quote($flag + '=' + $text) if $text else ''
#end def
#set $wanted = $extras.value or []
    ]]></token>
    <token name="@SHARED_OPTIONS@"><![CDATA[
    ${quote($counts)}
    #for $option, $text in $options
        --$option=${quote($text)}
    #end for
    #if $source.kind == 'files'
        --strand=$source.strand
    #elif $source.kind == 'cells'
        --pseudobulk
        --min-cells=$source.min_cells
    #end if
    #if $sampling.repeated == 'yes'
        --subject-ids=$sampling.subject_ids
    #end if
    $given('--reference', $reference)
    #for $each in $study.subsets
        $given('--subset', $each.subset)
    #end for
    #for $each in $study.exclusions
        $given('--exclude', $each.exclude)
    #end for
    --min-set-size=$genes.min_set_size
    --max-set-size=$genes.max_set_size
    --method=$model.method
    --fdr=$fdr
    $given('--time-order', $advanced.time_order)
    $given('--gene-id-column', $advanced.gene_id_column)
    $given('--layer', $advanced.layer)
    $given('--normalise', $advanced.normalise)
    $advanced.renormalise
    --filter=$advanced.filter
    --min-count=$advanced.min_count
    $given('--min-samples', $advanced.min_samples)
    --min-total-count=$advanced.min_total_count
    $advanced.keep_failed
    $given('--adjust', $advanced.adjust)
    $given('--clusters', $advanced.clusters)
    --bootstraps=$advanced.bootstraps
    --seed=$advanced.seed
    --report=${'both' if 'html' in $wanted else 'pdf'}
    #if 'xlsx' in $wanted
        --xlsx
    #end if
    --threads="\${GALAXY_SLOTS:-1}"
    --quiet
    --out=results
    ]]></token>
    <!-- A dataset's info is the start of standard output, then of standard error, where the notes are. -->
    <token name="@ARRANGE_OUTPUTS@"><![CDATA[
    > findings.txt &&
python '$__tool_directory__/arrange_outputs.py' results ${' '.join($wanted)} &&
#if 'html' in $wanted and $columns['split_by']
    ## The report leads to the parts' own.
    for page in results/parts/*/report.html; do
        folder='$html_report.files_path'/\$(dirname "\${page#results/}") &&
        mkdir -p "\$folder" && mv "\$page" "\$folder" || exit;
    done &&
#end if
sed '/^Tables: /,\$d' findings.txt >&2
    ]]></token>

    <!-- Inputs -->

    <!-- Labels such as Crohn's or 37°C must arrive as typed, so text is quoted, not sanitised. -->
    <xml name="one_line_of_text">
        <sanitizer sanitize="false"/>
        <validator type="length" max="2000"/>
        <validator type="regex" message="Use one line, without tabs.">^[^\x00-\x1f]*$</validator>
    </xml>
    <xml name="text" tokens="argument,label,help">
        <param argument="@ARGUMENT@" type="text" value="" optional="true" label="@LABEL@" help="@HELP@">
            <expand macro="one_line_of_text"/>
        </param>
    </xml>
    <xml name="typed_column" tokens="role,label">
        <param name="typed_@ROLE@" type="text" value="" optional="true" label="@LABEL@">
            <expand macro="one_line_of_text"/>
        </param>
    </xml>
    <!-- Every column is optional: Galaxy starts a required one on the first column, the sample ids. -->
    <xml name="study_inputs">
        <conditional name="source">
            <param name="kind" type="select" label="The counts are in">
                <option value="matrix" selected="true">One matrix</option>
                <option value="files">A collection with one file for each sample</option>
                <option value="cells">Single cells, in an .h5ad file</option>
            </param>
            <when value="matrix">
                <param name="matrix" type="data" format="tabular,tsv,csv,txt,xlsx,h5ad" label="Count matrix" help="Raw counts: one row for each gene, one column for each sample, and a header with the sample ids."/>
            </when>
            <when value="files">
                <param name="files" type="data_collection" collection_type="list" format="tabular,tsv,csv,txt" label="Count files" help="From featureCounts, htseq-count, STAR, salmon or kallisto. The element identifiers are the sample ids."/>
                <param argument="--tx2gene" type="data" format="tabular,tsv,csv" optional="true" label="Transcript-to-gene table" help="For salmon and kallisto files."/>
                <param argument="--strand" type="select" label="Strandedness" help="For STAR files, which hold a count for each.">
                    <option value="auto" selected="true">Choose from the counts</option>
                    <option value="unstranded">Unstranded</option>
                    <option value="forward">Forward</option>
                    <option value="reverse">Reverse</option>
                </param>
            </when>
            <when value="cells">
                <param name="cells" type="data" format="h5ad" label="Cells" help="Raw counts, which are added up for each sample. No sample sheet is needed: under 'Columns by name', type the obs columns of subject, time, group and cell type."/>
                <param argument="--min-cells" type="integer" min="1" value="10" label="Fewest cells of a sample" help="A sample with fewer is left out."/>
            </when>
        </conditional>
        <param argument="--samples" type="data" format="tabular,tsv,csv,txt,xlsx" optional="true" label="Sample sheet" help="Needed, except with .h5ad. Galaxy cannot list the columns of an Excel or semicolon file: type them under 'Columns by name'."/>
        <conditional name="sampling">
            <param name="repeated" type="select" label="Were the same subjects sampled more than once?" help="A subject is a patient, an animal, a plant or a culture.">
                <option value="yes" selected="true">Yes</option>
                <option value="no">No, every sample is from a different subject</option>
            </param>
            <when value="yes">
                <param argument="--subject" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Subject column" help="Says whom each sample came from. Needed when the answer above is Yes."/>
                <param argument="--subject-ids" type="select" label="An id that occurs in several groups is">
                    <option value="auto" selected="true">One subject, if its samples resemble each other</option>
                    <option value="shared">One subject</option>
                    <option value="per-group">Different subjects: numbering restarts in each group</option>
                </param>
            </when>
            <when value="no"/>
        </conditional>
        <param argument="--time" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Time column" help="Needed. Numbers, dates, or labels such as 'day 3'."/>
        <param argument="--group" type="data_column" data_ref="samples" use_header_names="true" multiple="true" optional="true" label="Group columns" help="The groups to compare, such as treatments. Pick several for crossed factors, such as genotype and diet."/>
        <expand macro="text" argument="--reference" label="Reference group" help="A positive log fold change means higher than in this group. With several factors: WT,chow. If empty: one named like a control, or else the first in alphabetical order."/>
        <param argument="--covariate" type="data_column" data_ref="samples" use_header_names="true" multiple="true" optional="true" label="Columns to adjust for" help="Such as age or sex."/>
        <param argument="--categorical" type="data_column" data_ref="samples" use_header_names="true" multiple="true" optional="true" label="Columns to adjust for whose numbers are labels" help="Such as batch 1, 2, 3."/>
    </xml>
    <xml name="fdr_and_extras">
        <param argument="--fdr" type="float" min="0" max="1" value="0.05" label="False discovery rate" help="A gene is significant when its adjusted p-value is at most this."/>
        <param name="extras" type="select" multiple="true" optional="true" label="Further outputs">
            <option value="goseq">Gene lists for goseq</option>
            <yield/>
            <option value="details">Details: clusters' shapes, model fits, samples, variance</option>
            <option value="xlsx">Excel workbook</option>
            <option value="html">Interactive HTML report</option>
        </param>
    </xml>
    <xml name="typed_columns">
        <section name="typed" title="Columns by name, for Excel, semicolon and .h5ad files" expanded="false" help="In place of picking a column, type its name or number. Separate several with commas.">
            <expand macro="typed_column" role="subject" label="Subject column"/>
            <expand macro="typed_column" role="time" label="Time column"/>
            <expand macro="typed_column" role="group" label="Group columns"/>
            <expand macro="typed_column" role="split_by" label="Tissue or cell type column, for one analysis of each"/>
            <expand macro="typed_column" role="covariate" label="Columns to adjust for"/>
            <expand macro="typed_column" role="categorical" label="Columns to adjust for whose numbers are labels"/>
            <expand macro="typed_column" role="numeric" label="Columns to adjust for as a slope"/>
            <yield/>
            <expand macro="typed_column" role="nested_in" label="Cage column"/>
            <expand macro="typed_column" role="as_is" label="Columns to take as they are"/>
            <expand macro="typed_column" role="sum_runs_by" label="Column that the runs of one sample share"/>
            <expand macro="typed_column" role="sample_column" label="Sample id column"/>
        </section>
    </xml>
    <xml name="more_about_the_study">
        <section name="study" title="More about the study: cages, tissues, samples to leave out" expanded="false" help="If the lists of columns are empty, use the fields of the same names under 'Columns by name'.">
            <yield/>
            <param argument="--nested-in" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Cage column" help="What the subjects share: cage, litter, tank, family or site."/>
            <param argument="--split-by" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Tissue or cell type column, for one analysis of each"/>
            <param argument="--numeric" type="data_column" data_ref="samples" use_header_names="true" multiple="true" optional="true" label="Columns to adjust for as a slope" help="For a measurement that has only a few whole numbers, which would be taken as labels."/>
            <param argument="--as-is" type="data_column" data_ref="samples" use_header_names="true" multiple="true" optional="true" label="Columns to take as they are" help="When an error questions a column that is right: labels as they are spelt, times exactly, in the role that you gave it or in none."/>
            <param argument="--sum-runs-by" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Column that the runs of one sample share" help="They are added up. If empty: those that differ only by counting noise. To add up none, pick the sample ids."/>
            <repeat name="subsets" title="Keep only" max="50">
                <expand macro="text" argument="--subset" label="Samples to keep" help="A column and its values: tissue=liver,muscle"/>
            </repeat>
            <repeat name="exclusions" title="Leave out" max="200">
                <expand macro="text" argument="--exclude" label="Sample or subject to leave out" help="Its id, or a column and its values: batch=3"/>
            </repeat>
        </section>
    </xml>
    <xml name="genes">
        <section name="genes" title="Gene names and gene sets" expanded="false">
            <param argument="--annotation" type="data" format="gtf,gtf.gz,gff3,gff3.gz,tabular,tsv,csv,txt,xlsx" optional="true" label="Gene annotation" help="A GTF, a GFF3, or a table such as BioMart's. Gives the genes their names, by which gene sets can find them."/>
            <param argument="--gene-sets" type="data" format="tabular,tsv,csv,txt,xlsx" multiple="true" optional="true" label="Gene sets to test" help="GMT files, as from MSigDB, Reactome or Enrichr, or tables of set and gene."/>
            <param argument="--min-set-size" type="integer" min="1" value="5" label="Fewest tested genes of a set"/>
            <param argument="--max-set-size" type="integer" min="1" value="2000" label="Most tested genes of a set"/>
        </section>
    </xml>
    <xml name="family">
        <param argument="--family" type="select" label="The values are">
            <option value="negative-binomial" selected="true">Read counts</option>
            <option value="gaussian">Normalised and on a log scale, such as protein intensities</option>
        </param>
    </xml>
    <xml name="min_obs">
        <param argument="--min-obs" type="integer" min="1" value="" optional="true" label="Fewest observed values of a tested feature" help="For normalised values. If empty: the method's own."/>
    </xml>
    <xml name="advanced">
        <section name="advanced" title="Advanced options" expanded="false">
            <expand macro="text" argument="--time-order" label="Order of the visits" help="First to last, separated by commas: pre,during,post. Needed only when the labels do not show it."/>
            <param argument="--sample-column" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Sample id column" help="If empty: the column that matches the counts."/>
            <expand macro="text" argument="--gene-id-column" label="Gene id column of the counts" help="Its name or number. If empty: the first that holds ids."/>
            <expand macro="text" argument="--layer" label="Where an .h5ad file has its values" help="X, raw or a layer's name. If empty: wherever it has counts."/>
            <yield/>
            <param argument="--normalise" type="select" optional="true" label="Normalisation" help="If empty: the method's own.">
                <option value="tmm">TMM</option>
                <option value="upper-quartile">Upper quartile</option>
                <option value="median-ratio">Median of ratios</option>
                <option value="none">None</option>
            </param>
            <param argument="--renormalise" type="boolean" truevalue="--renormalise" falsevalue="--no-renormalise" checked="true" label="Correct the library sizes by the genes that hold still" help="For the moderated method. It matters when most changes go one way."/>
            <param argument="--filter" type="select" label="Genes to test">
                <option value="expression" selected="true">Those with enough reads</option>
                <option value="none">All</option>
            </param>
            <param argument="--min-count" type="float" min="0" value="10" label="Reads with which a gene counts as expressed" help="At the median depth."/>
            <param argument="--min-samples" type="integer" min="1" value="" optional="true" label="Samples in which a gene must be expressed" help="If empty: about the size of the smallest group at one visit."/>
            <param argument="--min-total-count" type="float" min="0" value="15" label="Reads that a gene must have in all"/>
            <param argument="--keep-failed" type="boolean" truevalue="--keep-failed" falsevalue="" checked="false" label="Keep failed libraries" help="Those with under a tenth of the median depth that miss most genes. The moderated method leaves them out."/>
            <param argument="--adjust" type="select" optional="true" label="Adjustment for multiple testing" help="If empty: the method's own.">
                <option value="bh">Benjamini-Hochberg</option>
                <option value="storey">Storey's q-values</option>
            </param>
            <param argument="--clusters" type="integer" min="1" max="50" value="" optional="true" label="Number of gene clusters" help="If empty: the method chooses."/>
            <param argument="--bootstraps" type="integer" min="10" max="1000" value="100" label="Bootstrap replicates" help="More give finer p-values, and take longer."/>
            <param argument="--seed" type="integer" min="0" max="2147483647" value="1" label="Random seed" help="The same seed gives the same tables."/>
        </section>
    </xml>

    <!-- Outputs -->

    <token name="@SPLIT@">(study['split_by'] or (typed['typed_split_by'] or '').strip(' ,'))</token>
    <xml name="table" tokens="name,label" token_if="True">
        <data name="@NAME@" format="tabular" from_work_dir="results/@NAME@.tsv" label="${tool.name} on ${on_string}: @LABEL@">
            <filter>@IF@ and not @SPLIT@</filter>
        </data>
    </xml>
    <!-- arrange_outputs.py lists the elements, in their order. -->
    <xml name="collection" tokens="name,label">
        <collection name="@NAME@" type="list" label="${tool.name} on ${on_string}: @LABEL@">
            <yield/>
            <discover_datasets from_provided_metadata="true" format="tabular"/>
        </collection>
    </xml>
    <xml name="outputs">
        <outputs>
            <data name="report" format="pdf" from_work_dir="results/report.pdf" label="${tool.name} on ${on_string}: report"/>
            <data name="summary" format="tabular" from_work_dir="results/summary.tsv" label="${tool.name} on ${on_string}: summary"/>
            <expand macro="collection" name="tables" label="tables"/>
            <expand macro="table" name="normalised" label="normalised counts"/>
            <expand macro="table" name="clusters" label="clusters"/>
            <yield/>
            <expand macro="collection" name="set_tables" label="gene sets">
                <filter>genes['gene_sets']</filter>
            </expand>
            <expand macro="collection" name="part_reports" label="each part's report">
                <filter>@SPLIT@</filter>
            </expand>
            <expand macro="collection" name="part_tables" label="each part's counts and clusters">
                <filter>@SPLIT@</filter>
            </expand>
            <expand macro="collection" name="proportions" label="proportions of the cell types">
                <filter>source['kind'] == 'cells' and @SPLIT@</filter>
            </expand>
            <expand macro="collection" name="goseq" label="gene lists for goseq">
                <filter>extras and 'goseq' in extras</filter>
            </expand>
            <expand macro="collection" name="details" label="details">
                <filter>extras and 'details' in extras</filter>
            </expand>
            <data name="workbook" format="xlsx" from_work_dir="results/results.xlsx" label="${tool.name} on ${on_string}: workbook">
                <filter>extras and 'xlsx' in extras and not @SPLIT@</filter>
            </data>
            <data name="html_report" format="html" from_work_dir="results/report.html" label="${tool.name} on ${on_string}: HTML report">
                <filter>extras and 'html' in extras</filter>
            </data>
        </outputs>
    </xml>

    <!-- Tests -->

    <xml name="test_files" token_sheet="samples.tsv" token_ftype="tabular">
        <conditional name="source">
            <param name="kind" value="matrix"/>
            <param name="matrix" value="counts.tsv" ftype="tabular"/>
        </conditional>
        <param name="samples" value="@SHEET@" ftype="@FTYPE@"/>
    </xml>
    <xml name="test_study" token_repeated="yes">
        <expand macro="test_files"/>
        <conditional name="sampling">
            <param name="repeated" value="@REPEATED@"/>
            <yield/>
        </conditional>
        <param name="time" value="4"/>
        <param name="group" value="3"/>
    </xml>
    <xml name="test_repeated_study">
        <expand macro="test_study">
            <param name="subject" value="2"/>
        </expand>
    </xml>
    <xml name="test_report">
        <output name="report" ftype="pdf">
            <assert_contents>
                <has_size min="20k"/>
            </assert_contents>
        </output>
    </xml>

    <!-- Help -->

    <token name="@HELP_INPUTS@"><![CDATA[
**What you need**

*Counts.* Raw read counts, not TPM or FPKM. Give one matrix, or the collection that featureCounts, htseq-count, STAR, salmon or kallisto made. Single cells come as an .h5ad file, and are added up for each sample.

======= ======== ======== ========
gene_id pig1_0h  pig1_6h  pig2_0h
======= ======== ======== ========
IL6     12       840      9
ACTB    5210     4987     6034
======= ======== ======== ========

*A sample sheet.* One row for each sample, in any order. One column holds the ids that head the matrix, or that name the collection's elements. Name the other columns as you like, and pick them in the form.

======== ==== ========= =====
sample   pig  treatment hours
======== ==== ========= =====
pig1_0h  pig1 control   0
pig1_6h  pig1 control   6
pig2_0h  pig2 drug      0
======== ==== ========= =====

Subjects may miss visits. Galaxy cannot list the columns of an Excel, semicolon or .h5ad file, so type them under "Columns by name".

If something is wrong or unclear, the job stops, and its error says what to mend. Where it names an option such as ``--as-is``, the form has it, with that name under the field.
    ]]></token>
    <token name="@HELP_COLUMNS@"><![CDATA[
**Reading a table**

The most significant gene comes first. Gene names are in the last columns.

====== ========= ==============================================================
Column Name      Meaning
====== ========= ==============================================================
1      gene_id   The gene
2      logFC     log2 fold change; in a test of several differences, the largest
3      AveExpr   Mean log2 counts per million
4      F or t    The test statistic
5      P.Value   The p-value
6      adj.P.Val The p-value adjusted for testing many genes: **use this one**
====== ========= ==============================================================

**Next steps**

- *Volcano Plot*: give it a table, with column 6 as FDR, 5 as p-value, 2 as log fold change and 1 as labels.
- *goseq*: choose "Gene lists for goseq" under "Further outputs". Each list marks every tested gene True or False.
    ]]></token>
    <token name="@HELP_MORE_OUTPUTS@"><![CDATA[
- **Normalised counts**: log2 counts per million, for heat maps and plots.
- **Clusters**: the cluster of each gene that changes. The report shows their shapes.
- **Gene sets**, if you give some: a table of sets for each question.

With a tissue or cell type column, each table's name starts with its part, and each part has a report of its own. For single cells, the types' proportions are tested too.

Most servers show the HTML report as source code. Download it, and open it in your browser.
    ]]></token>

    <xml name="citations">
        <citations>
            <yield/>
            <citation type="bibtex">@article{nguyen2020,
    author = {Nguyen, Yet and Nettleton, Dan},
    title = {{rmRNAseq}: differential expression analysis for repeated-measures {RNA-seq} data},
    journal = {Bioinformatics}, year = {2020}, volume = {36}, number = {16}, pages = {4432--4439},
    doi = {10.1093/bioinformatics/btaa525}
}</citation>
            <citation type="bibtex">@article{law2014,
    author = {Law, Charity W. and Chen, Yunshun and Shi, Wei and Smyth, Gordon K.},
    title = {voom: precision weights unlock linear model analysis tools for {RNA-seq} read counts},
    journal = {Genome Biology}, year = {2014}, volume = {15}, number = {2}, pages = {R29},
    doi = {10.1186/gb-2014-15-2-r29}
}</citation>
        </citations>
    </xml>
</macros>
