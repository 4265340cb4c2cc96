<tool id="kairoseq_run" name="kairoseq run" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>tests group, time and their interaction in an RNA-seq time course</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="header"/>
    <!-- A home that outlives the job keeps the compiled kernels, where the installation is read-only. -->
    <command detect_errors="exit_code" oom_exit_code="137" use_shared_home="true"><![CDATA[
@STAGE_INPUTS@
kairoseq run
    @SHARED_OPTIONS@
    #if $model.method == 'rmrnaseq'
        $given('--correlation', $model.correlation)
    #end if
    $comparisons.consecutive
    $comparisons.all_pairs
    $study.randomised
    $given('--period', $study.period)
    --min-lfc=$comparisons.min_lfc
    #for $each in $comparisons.contrasts
        --contrast=${quote(str($each.label).replace('=', ' ').strip() + '=' + str($each.contrast).strip())}
    #end for
    --time-model=$advanced.time_model
    --spline-df=$advanced.spline_df
    $given('--time-positions', $advanced.time_positions)
    $given('--formula', $advanced.formula)
    --family=$advanced.family
    $given('--min-obs', $advanced.min_obs)
@ARRANGE_OUTPUTS@
    ]]></command>
    <expand macro="environment"/>
    <inputs>
        <expand macro="study_inputs"/>
        <conditional name="model">
            <param argument="--method" type="select" label="Method" help="The moderated method also suits missed visits and small studies. Choose rmRNAseq to repeat an analysis made with it.">
                <option value="moderated" selected="true">Moderated (recommended)</option>
                <option value="rmrnaseq">rmRNAseq, as published</option>
            </param>
            <when value="moderated"/>
            <when value="rmrnaseq">
                <param argument="--correlation" type="select" optional="true" label="Correlation between a subject's samples" help="If empty: the method's own.">
                    <option value="car1">Fades with time (CAR1)</option>
                    <option value="unstructured">One for each pair of visits</option>
                    <option value="exchangeable">The same for all pairs</option>
                    <option value="independent">None</option>
                </param>
            </when>
        </conditional>
        <expand macro="fdr_and_extras">
            <option value="fgsea">Ranked genes for fgsea</option>
        </expand>
        <expand macro="typed_columns">
            <expand macro="typed_column" role="trait" label="Trait column"/>
        </expand>
        <expand macro="more_about_the_study">
            <param argument="--trait" type="data_column" data_ref="samples" use_header_names="true" optional="true" label="Trait column" help="A measurement of interest, such as a titre, a dose or a score."/>
            <param argument="--randomised" type="boolean" truevalue="--randomised" falsevalue="" checked="false" label="The groups were drawn by lot, and still alike at the first visit" help="Their differences are then adjusted for that visit."/>
            <param argument="--period" type="float" min="0" value="" optional="true" label="Period of a rhythm to look for" help="In the time column's unit, such as 24."/>
        </expand>
        <expand macro="genes"/>
        <section name="comparisons" title="Further comparisons" expanded="false" help="Groups at each visit, and each visit against the first, are always compared.">
            <param argument="--consecutive" type="boolean" truevalue="--consecutive" falsevalue="" checked="false" label="Also compare each visit with the one before"/>
            <param argument="--all-pairs" type="boolean" truevalue="--all-pairs" falsevalue="" checked="false" label="Compare every pair of groups" help="Not only each with the reference."/>
            <param argument="--min-lfc" type="float" min="0" max="10" value="0" label="Smallest log2 fold change of interest" help="Comparisons then ask whether the change exceeds this."/>
            <repeat name="contrasts" title="Comparison" max="50">
                <param name="label" type="text" optional="false" label="Name" help="Names its table, such as: 24h vs 6h in drug.">
                    <expand macro="one_line_of_text"/>
                </param>
                <param argument="--contrast" type="text" optional="false" label="Expression" help="Each term is group:time, as written in the sample sheet. For example: (drug:6 - drug:0) - (control:6 - control:0)">
                    <expand macro="one_line_of_text"/>
                    <validator type="empty_field"/>
                </param>
            </repeat>
        </section>
        <expand macro="advanced">
            <param argument="--time-model" type="select" label="Model of time">
                <option value="auto" selected="true">Choose from the design</option>
                <option value="factor">A mean for each visit</option>
                <option value="spline">A smooth curve</option>
            </param>
            <param argument="--spline-df" type="integer" min="1" max="20" value="3" label="Degrees of freedom of a smooth curve"/>
            <param argument="--time-positions" type="text" value="estimate" optional="true" label="Spacing of the visits, for the correlation" help="'estimate', 'observed', or one number for each visit, such as 0.26,0.52,1,0.">
                <expand macro="one_line_of_text"/>
            </param>
            <expand macro="text" argument="--formula" label="Model formula" help="For experts: replaces the usual model. Use the sample sheet's column names, as in: ~ treatment * hours + age"/>
            <expand macro="family"/>
            <expand macro="min_obs"/>
        </expand>
    </inputs>
    <expand macro="outputs">
        <expand macro="table" name="rhythms" label="rhythms" if="study['period']"/>
        <expand macro="collection" name="fgsea" label="ranked genes for fgsea">
            <filter>extras and 'fgsea' in extras</filter>
        </expand>
    </expand>
    <tests>
        <!-- The defaults -->
        <test expect_num_outputs="5">
            <expand macro="test_repeated_study"/>
            <expand macro="test_report"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="20"/>
                    <has_line line="name&#9;kind&#9;question&#9;significant&#9;up&#9;down&#9;direction&#9;probable"/>
                </assert_contents>
            </output>
            <output_collection name="tables" type="list" count="19">
                <element name="interaction" ftype="tabular">
                    <assert_contents>
                        <has_line line="gene_id&#9;logFC&#9;AveExpr&#9;F&#9;P.Value&#9;adj.P.Val&#9;gene_name"/>
                        <has_n_lines min="200" max="301"/>
                    </assert_contents>
                </element>
                <element name="treated_vs_control_at_time6" ftype="tabular">
                    <assert_contents>
                        <has_text text="logFC.shrunk"/>
                    </assert_contents>
                </element>
                <element name="treated_vs_control_at_time24" ftype="tabular">
                    <assert_contents>
                        <has_text text="logFC.shrunk"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="clusters">
                <assert_contents>
                    <has_text text="gene_id&#9;cluster"/>
                </assert_contents>
            </output>
            <output name="normalised" ftype="tabular">
                <assert_contents>
                    <has_n_columns n="41"/>
                </assert_contents>
            </output>
        </test>
        <!-- The published method, further comparisons, and every further output -->
        <test expect_num_outputs="10">
            <expand macro="test_repeated_study"/>
            <param name="covariate" value="5"/>
            <conditional name="model">
                <param name="method" value="rmrnaseq"/>
                <param name="correlation" value="exchangeable"/>
            </conditional>
            <param name="extras" value="goseq,fgsea,details,xlsx,html"/>
            <section name="comparisons">
                <param name="consecutive" value="true"/>
                <repeat name="contrasts">
                    <param name="label" value="time=early"/>
                    <param name="contrast" value="-control:0 + (control:2 + control:6) / 2"/>
                </repeat>
                <repeat name="contrasts">
                    <param name="label" value=" 24h vs 6h in H "/>
                    <param name="contrast" value="'treated':24 - &quot;treated&quot;:6"/>
                </repeat>
            </section>
            <section name="advanced">
                <param name="normalise" value="none"/>
                <param name="filter" value="none"/>
                <param name="bootstraps" value="20"/>
            </section>
            <output_collection name="tables" type="list" count="29">
                <element name="24h_vs_6h_in_H" ftype="tabular">
                    <assert_contents>
                        <has_text text="gene_id&#9;logFC&#9;AveExpr&#9;t&#9;P.Value&#9;adj.P.Val"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="goseq" type="list" count="29">
                <element name="time" ftype="tabular">
                    <assert_contents>
                        <has_n_columns n="2"/>
                        <has_text text="True"/>
                        <has_text text="False"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="fgsea" type="list" count="26">
                <element name="time_early" ftype="tabular">
                    <assert_contents>
                        <has_line line="gene_id&#9;t"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="details" type="list">
                <element name="fits" ftype="tabular">
                    <assert_contents>
                        <has_n_lines n="301"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="workbook" ftype="xlsx">
                <assert_contents>
                    <has_archive_member path="xl/workbook.xml"/>
                </assert_contents>
            </output>
            <output name="html_report" ftype="html">
                <assert_contents>
                    <has_text text="rmRNAseq"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--normalise=none"/>
                <has_text text="--covariate=5"/>
            </assert_command>
        </test>
        <!-- Files without headers, named after their reads, a CSV sheet, and labels that must stay text -->
        <test expect_num_outputs="5">
            <conditional name="source">
                <param name="kind" value="files"/>
                <param name="files">
                    <collection type="list">
                        <element name="it's; $(exit 1)" value="S01_v1.tsv" ftype="tabular"/>
                        <element name="../day 1" value="S01_v4.tsv" ftype="tabular"/>
                        <element name="S02_v1.fastq.gz" value="S02_v1.tsv" ftype="tabular"/>
                        <element name="S02_v4.fastq.gz" value="S02_v4.tsv" ftype="tabular"/>
                        <element name="S06_v1.bam" value="S06_v1.tsv" ftype="tabular"/>
                        <element name="S06_v4.bam" value="S06_v4.tsv" ftype="tabular"/>
                        <element name="S07_v1" value="S07_v1.tsv" ftype="tabular"/>
                        <element name="S07_v4" value="S07_v4.tsv" ftype="tabular"/>
                    </collection>
                </param>
            </conditional>
            <param name="samples" value="awkward_samples.csv" ftype="csv"/>
            <conditional name="sampling">
                <param name="repeated" value="yes"/>
                <param name="subject" value="2"/>
            </conditional>
            <param name="time" value="4"/>
            <param name="group" value="3"/>
            <param name="reference" value=" Crohn's $(exit 1) "/>
            <output name="summary">
                <assert_contents>
                    <has_text text="higher in 37°C than in Crohn's $(exit 1)"/>
                </assert_contents>
            </output>
            <output name="normalised">
                <assert_contents>
                    <has_text text="it's; $(exit 1)"/>
                    <has_text text="../day 1"/>
                </assert_contents>
            </output>
        </test>
        <!-- A formula, and samples that are independent although a column looks like subjects -->
        <test expect_num_outputs="5">
            <expand macro="test_study" repeated="no"/>
            <section name="study">
                <param name="as_is" value="2"/>
            </section>
            <section name="advanced">
                <param name="formula" value="~ group * time + sex"/>
            </section>
            <expand macro="test_report"/>
            <assert_command>
                <not_has_text text="--subject"/>
                <has_text text="--formula=~ group * time + sex"/>
            </assert_command>
        </test>
        <!-- Crossed factors, litters, a subject left out, gene names and gene sets -->
        <test expect_num_outputs="6">
            <expand macro="test_files" sheet="more_columns.tsv" ftype="tabular"/>
            <conditional name="sampling">
                <param name="repeated" value="yes"/>
                <param name="subject" value="2"/>
            </conditional>
            <param name="time" value="4"/>
            <param name="group" value="3,5"/>
            <section name="study">
                <param name="nested_in" value="6"/>
                <repeat name="subsets">
                    <param name="subset" value="time=0,24"/>
                </repeat>
                <repeat name="exclusions">
                    <param name="exclude" value="S01"/>
                </repeat>
            </section>
            <section name="genes">
                <param name="annotation" value="genes.gtf" ftype="gtf"/>
                <param name="gene_sets" value="sets.gmt" ftype="txt"/>
            </section>
            <output_collection name="tables" type="list">
                <element name="group_x_diet_x_time" ftype="tabular">
                    <assert_contents>
                        <has_text text="symbol"/>
                        <has_text text="Sym1"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="normalised">
                <assert_contents>
                    <has_n_columns n="19"/>
                </assert_contents>
            </output>
            <output_collection name="set_tables" type="list">
                <element name="time" ftype="tabular">
                    <assert_contents>
                        <has_text text="changing"/>
                    </assert_contents>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--nested-in=6"/>
            </assert_command>
            <assert_stderr>
                <has_text text="sets.gmt: "/>
            </assert_stderr>
        </test>
        <!-- An Excel sheet, and a trait -->
        <test expect_num_outputs="5">
            <expand macro="test_files" sheet="more_columns.xlsx" ftype="xlsx"/>
            <section name="typed">
                <param name="typed_subject" value="subject"/>
                <param name="typed_time" value=" time "/>
                <param name="typed_trait" value="titre"/>
                <param name="typed_covariate" value="group, diet"/>
            </section>
            <output_collection name="tables" type="list">
                <element name="titre_x_time" ftype="tabular">
                    <assert_contents>
                        <has_text text="adj.P.Val"/>
                    </assert_contents>
                </element>
            </output_collection>
            <assert_command>
                <has_text text="--covariate=group --covariate=diet"/>
            </assert_command>
        </test>
        <!-- A semicolon sheet, and a rhythm -->
        <test expect_num_outputs="6">
            <expand macro="test_files" sheet="semicolons.csv" ftype="txt"/>
            <section name="typed">
                <param name="typed_subject" value="subject"/>
                <param name="typed_time" value="time"/>
                <param name="typed_group" value="group"/>
            </section>
            <section name="study">
                <param name="period" value="36"/>
            </section>
            <output name="rhythms">
                <assert_contents>
                    <has_text text="amplitude"/>
                </assert_contents>
            </output>
        </test>
        <!-- Single cells, of which one type is too rare -->
        <test expect_num_outputs="7">
            <conditional name="source">
                <param name="kind" value="cells"/>
                <param name="cells" value="cells.h5ad" ftype="h5ad"/>
            </conditional>
            <param name="extras" value="html"/>
            <section name="typed">
                <param name="typed_subject" value="donor"/>
                <param name="typed_time" value="day"/>
                <param name="typed_split_by" value="cell_type"/>
            </section>
            <output_collection name="tables" type="list" count="4">
                <element name="T_cell time" ftype="tabular">
                    <assert_contents>
                        <has_text text="adj.P.Val.parts"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="part_reports" type="list" count="3">
                <element name="T_cell report" ftype="pdf">
                    <assert_contents>
                        <has_size min="10k"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="part_tables" type="list" count="4">
                <element name="monocyte normalised" ftype="tabular">
                    <assert_contents>
                        <has_text text="gene_id"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output_collection name="proportions" type="list">
                <element name="time" ftype="tabular">
                    <assert_contents>
                        <has_text text="monocyte"/>
                    </assert_contents>
                </element>
            </output_collection>
            <output name="html_report">
                <assert_contents>
                    <has_text text="parts/monocyte/report.html"/>
                </assert_contents>
                <extra_files type="file" name="parts/monocyte/report.html">
                    <assert_contents>
                        <has_text text="What was found"/>
                    </assert_contents>
                </extra_files>
            </output>
            <assert_stdout>
                <has_text text="Not analysed: 'rare'"/>
            </assert_stdout>
        </test>
        <!-- An error names the dataset -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_files" sheet="semicolons.csv" ftype="txt"/>
            <section name="typed">
                <param name="typed_subject" value="subject"/>
                <param name="typed_time" value="hours"/>
            </section>
            <assert_stderr>
                <has_text text="semicolons.csv has no column 'hours'"/>
            </assert_stderr>
        </test>
        <!-- The time column overlooked -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_files" sheet="more_columns.xlsx" ftype="xlsx"/>
            <section name="typed">
                <param name="typed_subject" value="subject"/>
            </section>
            <assert_stderr>
                <has_text text="Pick the time column"/>
                <has_text text="Columns by name"/>
            </assert_stderr>
        </test>
        <!-- A formula is never run as code -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_repeated_study"/>
            <section name="advanced">
                <param name="formula" value="~ group + print('text')"/>
            </section>
            <assert_stderr>
                <has_text text="print"/>
                <not_has_text text="Traceback"/>
            </assert_stderr>
        </test>
        <!-- The subject column overlooked -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_study"/>
            <assert_stderr>
                <has_text text="Pick the subject column"/>
            </assert_stderr>
        </test>
        <!-- A mistyped group -->
        <test expect_failure="true" expect_exit_code="2">
            <expand macro="test_repeated_study"/>
            <param name="reference" value="contrl"/>
            <assert_stderr>
                <has_text text="Did you mean 'control'?"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the genes that differ between groups, that change over time, and that respond differently in different groups. It allows for samples from the same subject being alike. There is no formula to write: pick the columns that hold subject, time and group.

To sort genes by the shape of their response, use *kairoseq profiles*.

@HELP_INPUTS@

**What you get**

- **Report**: a PDF with the findings, plots, quality checks and a methods paragraph. Start here.
- **Summary**: each question, with its number of significant genes and the meaning of the sign.
- **Tables**: one for each question.

  - *interaction*: does the response over time differ between the groups? This is usually the main question.
  - *time*: does the gene change over time, averaged over the groups?
  - *group*: do the groups differ, averaged over time?
  - With several group columns, or a trait, the tests are named after the columns: *diet*, *diet_x_time*.
  - The groups at each visit, each visit against the first, and the difference between groups in that change, in time order. These add a standard error, a 95% interval and a shrunken fold change.

@HELP_MORE_OUTPUTS@

@HELP_COLUMNS@
- *fgsea*: choose "Ranked genes for fgsea" under "Further outputs". Genes are ranked by t, for each comparison.

**Your own comparisons**

Write each term as ``group:time``, with the labels of your sample sheet. Put quotes round a label with spaces or signs.

=================================================== =======================================
Expression                                          Question
=================================================== =======================================
``drug:24 - drug:6``                                Does the drug group change from 6 to 24?
``(drug:24 - drug:6) - (control:24 - control:6)``   Does it change more than the controls?
``'low dose':6 - 'high dose':6``                    Do two doses differ at 6?
=================================================== =======================================
    ]]></help>
    <expand macro="citations"/>
</tool>
