"""What a report says, in English and in Chinese."""

SENTENCES = {
    # The overview
    "size": ("{n:.10g} observations of {p} variables.", "{n:.10g} 个个案，{p} 个变量。"),
    "smallest_pair": ("The smallest pair has {n:.10g}.", "个案最少的一对变量有 {n:.10g} 个。"),
    "size_unknown": ("{p} variables; the number of observations is unknown.", "{p} 个变量，个案数未知。"),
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
    # How to read each table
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
    # What is not shown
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
