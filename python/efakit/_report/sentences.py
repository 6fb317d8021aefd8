"""What a report says, in English and in Chinese."""

SENTENCES = {
    # The overview
    "size": ("{n:.10g} observations of {p} variables.", "{n:.10g} 个个案，{p} 个变量。"),
    "smallest_pair": ("The smallest pair has {n:.10g}.", "个案最少的一对变量有 {n:.10g} 个。"),
    "size_unknown": ("{p} variables; the number of observations is unknown.", "{p} 个变量，个案数未知。"),
    "weighted": ("The rows have sampling weights.", "个案按抽样权重加权。"),
    "clusters": ("The sample is clustered.", "样本为整群样本。"),
    "strata": ("The sample is stratified.", "样本为分层样本。"),
    "correlation": ("Correlations: {name}.", "相关系数：{name}。"),
    "smoothed": ("The matrix was smoothed.", "相关矩阵已经过平滑。"),
    "missing": ("Missing values: {name}.", "缺失值：{name}。"),
    "missing_codes": ("Read as missing: {codes}.", "按缺失值处理：{codes}。"),
    "coding": ("The answers in {names} were scored {coding}.", "{names} 的选项计分为：{coding}。"),
    "given_covariances": ("The matrix was read as covariances.", "输入的矩阵按协方差矩阵读入。"),
    "model": (
        "Factors: {m}, explaining {share:.1%} of the variance. Extraction: {method}.",
        "提取了 {m} 个因子，累积解释 {share:.1%} 的方差。提取方法：{method}。",
    ),
    "model:pc": (
        "Components: {m}, explaining {share:.1%} of the variance. Extraction: {method}.",
        "提取了 {m} 个成分，累积解释 {share:.1%} 的方差。提取方法：{method}。",
    ),
    "rotation": ("Rotation: {name}.", "旋转方法：{name}。"),
    "normalized_rotation": ("Rotation: {name}, with Kaiser normalisation.", "旋转方法：凯撒正态化{name}。"),
    "own_units": ("The solution is in the variables' own units.", "结果采用变量的原始单位。"),
    "spss": ("SPSS's conventions apply.", "采用 SPSS 的计算约定。"),
    "mplus": ("Mplus's conventions apply.", "采用 Mplus 的计算约定。"),
    "extraction_optima": (
        "The extraction has several optima: {count} were found, and this is the best. Programs that start "
        "once may report a worse one.",
        "提取存在多个局部最优解：共找到 {count} 个，此处为其中最优者。只用一个初始值的软件可能给出较差的解。",
    ),
    "rotation_optima": (
        "The rotation has several optima: {count} were found, and this is the best. Programs that start "
        "once may report a worse one.",
        "旋转存在多个局部最优解：共找到 {count} 个，此处为其中最优者。只用一个初始值的软件可能给出较差的解。",
    ),
    "found adequacy": ("KMO is {kmo}.", "KMO 为 {kmo}。"),
    "found test": ("{name} is {chi2} on {df} df, p {p}.", "{name}为 {chi2}，自由度 {df}，p {p}。"),
    "found indices": ("Fit: {indices}.", "拟合指数：{indices}。"),
    "q size": (
        "{n} rows of {p} variables. Similarity: {similarity}.",
        "{n} 个样品，{p} 个变量。相似性度量：{similarity}。",
    ),
    "q standardized": ("The columns were standardised.", "各变量已标准化。"),
    "q raw": (
        "The columns are used as they are. If their units differ, give standardize=True.",
        "各变量按原始数值使用；若单位不同，请指定 standardize=True。",
    ),
    # Under a journal's table
    "journal size": ("Note. N = {n:.10g}.", "注：N = {n:.10g}。"),
    "journal size_unknown": ("Note.", "注："),
    "journal method": ("Extraction: {method}.", "提取方法：{method}。"),
    "journal communality": ("h² = communality.", "h² 为公因子方差。"),
    "journal errors": ("SE = {source} standard error.", "表中为{source}标准误。"),
    "journal intervals": (
        "LL and UL = the limits of the {level:g}% {source} confidence interval.",
        "下限和上限为 {level:g}% {source}置信区间。",
    ),
    "source robust": ("robust", "稳健"),
    "source normal": ("normal-theory", "正态理论"),
    "source bootstrap": ("bootstrap", "自助法"),
    "journal reliability": (
        "Alpha and omega are those of the sum of the variables that load most, and at least {least:g}, on "
        "each factor, with negative ones reversed.",
        "α 和 ω 按主要归属于各因子且载荷绝对值不小于 {least:g} 的变量之和计算，载荷为负者已反向计分。",
    ),
    # How to read each table
    "read correlation_matrix": (
        "Factors need groups of variables that correlate, commonly by 0.3 or more in size.",
        "因子分析要求变量之间成组相关，通常相关系数的绝对值应不小于 0.3。",
    ),
    "read q_variance": (
        "Each row has a variance of 1. The eigenvalues are the factors' variances before rotation.",
        "每个样品的方差为 1；特征值是旋转前各因子的方差。",
    ),
    "read q_loadings": (
        "How like each row is to each factor's profile. A negative loading means the opposite profile.",
        "各样品与各因子典型剖面的相似程度；载荷为负表示剖面相反。",
    ),
    "read profiles": (
        "Each column is a typical row: name it after the variables on which it is highest and lowest.",
        "每一列代表一类典型样品，可根据取值最高和最低的变量为其命名。",
    ),
    "read groups": (
        "A row belongs to the factor on which it loads most.",
        "每个样品归入其载荷绝对值最大的因子。",
    ),
    "rotated_order": ("After rotation the rows are {names}.", "旋转后的各行依次为 {names}。"),
    "read descriptives": (
        "Look for a mean or a spread that the variable's scale rules out.",
        "请检查平均值和标准差是否在变量的合理范围内。",
    ),
    "read msa": (
        "MSA is the variable's own KMO measure: under 0.5, it shares little with the others.",
        "MSA 是单个变量的 KMO 值：低于 0.5 表示该变量与其他变量的共性很小。",
    ),
    "read adequacy": (
        "KMO is good from 0.8, usable from 0.6 and too low under 0.5. A small p says that the variables are "
        "correlated, as factoring needs.",
        "KMO 达到 0.8 为良好，达到 0.6 为可用，低于 0.5 则不适合。"
        "显著性很小说明变量之间存在相关，可以做因子分析。",
    ),
    "read retention": (
        "Parallel analysis is the most reliable rule, and eigenvalues above 1 tend to keep too many. Where "
        "the rules differ, compare the solutions.",
        "平行分析最可靠，“特征值大于 1”往往保留过多。各准则不一致时，请比较相应的解。",
    ),
    "read communalities": (
        "Extraction is the variance of the variable that the factors explain, and uniqueness is the rest. "
        "Initial is what all the other variables explain.",
        "“提取”是变量的方差中被因子解释的部分，其余为特殊方差。“初始”是被其他所有变量解释的部分。",
    ),
    "read communalities:pc": (
        "Extraction is the variance of the variable that the components explain, and uniqueness is the rest.",
        "“提取”是变量的方差中被成分解释的部分，其余为特殊方差。",
    ),
    "read variance": (
        "Each total is a variance, also given as a percentage of all the variables' variance. Extraction and "
        "rotation are sums of squared loadings; rotation only shares out the same sum anew.",
        "“总计”是各因子或成分的方差，并给出其占总方差的百分比。旋转只重新分配方差，不改变其总和。",
    ),
    "read eigenvalues": (
        "Each total is a variance, also given as a percentage of all the variables' variance.",
        "“总计”是各因子或成分的方差，并给出其占总方差的百分比。",
    ),
    "read oblique_variance": (
        "The rotated factors correlate, so each is credited with its part of what they share.",
        "旋转后的因子彼此相关，共同解释的方差已分摊到各因子。",
    ),
    "read structure_sums": (
        "The rotated factors correlate, so their sums of squared structure loadings overlap and "
        "have no total.",
        "各因子相关时，无法将载荷平方和相加以获取总方差。",
    ),
    "read scree": (
        "Keep the factors before the eigenvalues level off.",
        "保留特征值趋于平缓之前的因子。",
    ),
    "read threshold": (
        "Parallel analysis keeps those above what {count} samples of unrelated variables gave, at the "
        "{quantile:g} quantile.",
        "平行分析保留高于随机数据特征值（{count} 次模拟的 {quantile:g} 分位数）的因子。",
    ),
    "read unrotated": (
        "The loadings before rotation: how strongly each variable goes with each column.",
        "旋转前的载荷，表示各变量与各列的关联程度。",
    ),
    "read rotated": (
        "Name each column after the variables that load on it most, commonly 0.4 or more in size.",
        "根据载荷较大（通常绝对值不小于 0.4）的变量为各列命名。",
    ),
    "read own_units": (
        "Name each column after the variables that load on it most, relative to their standard deviations.",
        "根据相对于各自标准差而言载荷较大的变量为各列命名。",
    ),
    "read structure": (
        "Each variable's correlation (in its own units, covariance) with each column, direct or through the "
        "other columns.",
        "各变量与各列的相关系数（原始单位下为协方差），包含经由其他列的间接关联。",
    ),
    "read transformation": (
        "The unrotated loadings times this matrix are the rotated ones.",
        "旋转前的载荷乘以此矩阵即得旋转后的载荷。",
    ),
    "read factor_correlations": (
        "If all are under about 0.3 in size, an orthogonal rotation tells the same story. Over 0.8, two "
        "may be one.",
        "绝对值都小于约 0.3 时，正交旋转的结论相近；大于 0.8 时，两者可能难以区分。",
    ),
    "read test": (
        "A small p says that the factors leave some correlation unexplained. RMSEA under 0.06, and TLI and "
        "CFI over 0.95, suggest a close fit. A lower AIC or BIC is better.",
        "显著性很小说明仍有未被解释的相关。RMSEA 小于 0.06、TLI 和 CFI 大于 0.95 表示拟合良好。"
        "AIC 和 BIC 越小越好。",
    ),
    "read robust": (
        "The robust test, and the indices built on it, do not assume normal data.",
        "稳健检验及基于它的拟合指数不要求数据服从正态分布。",
    ),
    "read classical": (
        "The classical test assumes normal, independent rows. It is the one that factanal and SPSS print.",
        "经典检验假定各个案独立且服从正态分布，即 factanal 和 SPSS 给出的检验。",
    ),
    "read srmr": (
        "SRMR is the typical error of a reproduced correlation. It can be small when factors are missing.",
        "SRMR 是再生相关系数的典型误差；即使遗漏了因子，它也可能很小。",
    ),
    "read score_coefficients": (
        "A score is the sum of the standardised variables times these coefficients. Method: {method}.",
        "得分等于标准化后的变量与这些系数的乘积之和。得分方法：{method}。",
    ),
    "read centred_coefficients": (
        "A score is the sum of the centred variables times these coefficients. Method: {method}.",
        "得分等于中心化后的变量与这些系数的乘积之和。得分方法：{method}。",
    ),
    "read rank_coefficients": (
        "Each variable enters as its ranks in the sample.",
        "各变量以其在样本中的秩参与计算。",
    ),
    "read item_coefficients": (
        "Each ordinal item enters as the mean of its latent variable in the answer's category.",
        "各有序题项以其潜变量在所选类别内的均值参与计算。",
    ),
    "read eigenvectors": (
        "The variables' weights in each component. A column's squares sum to 1.",
        "各变量在主成分中的系数，每列的平方和为 1。",
    ),
    "read correlations": (
        "Squared, each is the share of the variable's variance that the component explains.",
        "其平方是该成分解释的变量方差的比例。",
    ),
    "read composite": (
        "Rank 1 is the highest score, and 0 is the average. Composite = {formula}.",
        "排名 1 为得分最高者，0 为平均水平。综合得分 = {formula}。",
    ),
    "less_is_better": ("Less is better for {names}.", "逆向指标：{names}。"),
    "unranked": (
        "Left out of the analysis, and so of the ranking: {names}.",
        "以下个案未参与分析，因此不参与排名：{names}。",
    ),
    "turned": (
        "On {names}, a lower score is better, and ranks higher.",
        "{names} 的得分越低越好，排名越靠前。",
    ),
    # What is not shown
    "paths_left_out": (
        "Loadings under {limit:g} in size are not drawn, except each variable's largest.",
        "绝对值小于 {limit:g} 的载荷未画出（各变量的最大载荷除外）。",
    ),
    "group_paths_left_out": (
        "Group loadings under {limit:g} in size are not drawn.",
        "绝对值小于 {limit:g} 的组因子载荷未画出。",
    ),
    "arcs_left_out": (
        "{count} of {total} factor correlations, at most {limit:.2f} in size, are not drawn.",
        "{total} 个因子间相关中有 {count} 个未画出，其绝对值不超过 {limit:.2f}。",
    ),
    "factors_left_out": (
        "{count} of {total} factors have no path, and are not drawn.",
        "{total} 个因子中有 {count} 个没有路径，未画出。",
    ),
    "rows_in_plot": ("The strongest {shown} of {total} rows", "{total} 个样品中载荷最大的 {shown} 个"),
    "blanked": ("Loadings under {limit:g} in size are left blank.", "绝对值小于 {limit:g} 的载荷未显示。"),
    "rows_left_out": (
        "{shown} of {total} rows are shown; max_rows=None shows all.",
        "共 {total} 行，显示其中 {shown} 行；max_rows=None 可显示全部。",
    ),
    "columns_left_out": (
        "{shown} of {total} columns are shown; max_rows=None shows all.",
        "共 {total} 列，显示其中 {shown} 列；max_rows=None 可显示全部。",
    ),
    "variables_left_out": (
        "The strongest {shown} of {total} variables",
        "{total} 个变量中载荷最大的 {shown} 个",
    ),
    "undefined": ("Not available. {reason}", "无法计算。{reason}"),
    "no_answer": ("{rule} has no answer. {reason}", "{rule}无法给出结果。{reason}"),
    "no_initial": (
        "There are no initial values, because the correlation matrix has no inverse.",
        "相关矩阵不可逆，因此没有初始值。",
    ),
    # Where the number of factors comes from
    "chosen_by_rule": ("Kept: {m}. Rule: {rule}.", "保留 {m} 个，依据：{rule}。"),
    "chosen_by_share": (
        "Kept: {m}, whose eigenvalues reach {share:.0%} of the variance.",
        "保留 {m} 个，其特征值累积达到总方差的 {share:.0%}。",
    ),
    "chosen_by_user": ("Kept: {m}, as asked.", "按指定保留 {m} 个。"),
}
