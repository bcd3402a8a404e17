text:
  space: ""
  summary: 摘要
  limits: 数据的局限
  method: 分析哪些列、求和还是求平均，均依据列名和取值按规则确定，未使用业务知识。
metric: {sum: "{m}合计", named: "{m}合计", mean: "{m}平均值", rate: "{m}比率", count: 行数}
heading: {sum: "{m}合计", named: "{m}", mean: "{m}平均值", rate: "{m}比率", count: 行数}
whole: {sum: "{m}合计", named: "{m}合计", count: 总行数}
formula:
  sum: "{m}之和"
  mean: "{m}的平均值"
  rate: "{m}为真或1的行所占百分比"
  count: 行数
period: {day: 日, week: 周, month: 月, year: 年}
at:
  day: "{at}"
  week: "{at}起的一周"
  month: "{at}"
  year: "{at}年"
  span: "{start}至{end}"
axis:
  day: 日期
  week: 周起始日
  month: 月份
  year: 年份
  rows: 行数
  column: 列
  correlation: 与{m}的相关系数
  statistic: 统计量
  min: 最小值
  median: 中位数
  mean: 平均值
  max: 最大值
title:
  plan: "{table}标准分析"
  in_table: "{table}：{title}"
  overview: "{table}概况与数据质量"
  numbers: "{table}数值一览"
  trend: 按{period}统计的{heading}
  breakdown: 按{by}划分的{heading}
  concentration: "{by}集中度"
  distribution: "{m}的分布"
  relationships: 与{m}相关的因素
task:
  overview: 统计{table}的行数、缺失值和重复行。
  trend: 按{date}逐{period}查看{metric}，计算增减时不计不完整的期间。
  breakdown: 按{by}比较{metric}。
  concentration: 查看{metric}在多大程度上集中于靠前的{by}。
  distribution: 找出{m}的常见范围和极端值。
  relationships: 找出与{m}一同变化的列。
caption:
  numbers: 所分析数值列的范围与中心。
  trend: 按{date}逐{period}统计的{heading}。
  partial: 看起来不完整的期间以浅色显示。
  breakdown: 按{by}划分的{heading}。
  small: 浅色条形的行数太少，不足为据。
  concentration: 按{metric}排名靠前的{by}。
  distribution: "{m}各区间的行数。"
  extremes: 图中未画出{count}个极端值。
  correlations: 与{m}的相关系数
  correlations_explained: 各列与{m}的相关系数，条形越长，线性关系越紧密。
  leading: 按{leading}划分的{average}。
overview:
  overall: "{Metric}为{value}。"
  dated: 表{table}共有{rows}行，时间从{first}到{last}。
  one_date: 表{table}共有{rows}行，时间为{first}。
  undated: 表{table}共有{rows}行。
  one_row: 表{table}只有一行。
  complete: 表{table}没有缺失值。
  one_gap: 表{table}的{column}列有{rows}行（{share}）缺失。
  gaps: 表{table}有{count}列存在缺失值，其中{column}列达{share}。
  no_repeats: 没有重复的行。
  repeats: 有{count}行与前面的行完全相同，已照常计入，可能是重复记录。
  unsettled: "本分析未使用{table}中无法确定读法的列（{columns}），解决办法见附录。"
  few_rows: 表{table}的行数太少，不足以得出一般性结论。
trend:
  rose_by: "{recent}的{metric}为{new}，比{earlier}的{old}增长{percent}。"
  fell_by: "{recent}的{metric}为{new}，比{earlier}的{old}下降{percent}。"
  rose: "{recent}的{metric}为{new}，高于{earlier}的{old}。"
  fell: "{recent}的{metric}为{new}，低于{earlier}的{old}。"
  same: "{recent}的{metric}为{new}，与{earlier}持平。"
  range: 在完整的期间中，{metric}于{peak}最高（{high}），于{trough}最低（{low}）。
  typical: 在有数据的完整期间中，平均每{period}为{mean}。
  flat: 每个完整期间的{metric}均为{value}。
  lag_7: 摘要中的增减比较的是一周中相同的日子。
  lag_12: 摘要中的增减是与上年同月相比。
  partial_first: "{table}的第一个期间（{at}）看起来不完整，计算增减和高低点时未计入。"
  partial_last: "{table}的最后一个期间（{at}）看起来不完整，计算增减和高低点时未计入。"
breakdown:
  leads_share: 按{by}看，“{first}”居首，占{whole}的{share}。
  even: 按{by}看，分布较为均匀，“{first}”占{whole}的{share}，“{last}”占{least}。
  leads: 按{by}看，“{first}”居首，{metric}为{value}。
  tie: 按{by}看，“{first}”与“{second}”并列居首，{metric}均为{value}。
  ahead: "{Metric}以“{first}”最高（{value}），其次是“{second}”（{next}）。"
  last: 最低的是“{last}”（{low}）。
  per_row: 每行平均值以“{first}”最高（{value}），“{last}”最低（{low}）。
  gained: “{group}”的占比从前半段的{old}升至后半段的{new}。
  lost: “{group}”的占比从前半段的{old}降至后半段的{new}。
  range: 按{by}看，{metric}以“{first}”最高（{high}），“{last}”最低（{low}）。
  steady_range: 在行数足够的{by}分组中，{metric}以“{first}”最高（{high}），“{last}”最低（{low}）。
  level: 按{by}看，各组的{metric}均为{value}。
  most_rows: 最大的分组是“{first}”，有{rows}行。
  blank: 有{rows}行缺少{by}，不属于任何分组，但计入总体数值。
  one_small: "{by}的“{smallest}”组只有{rows}行，不足为据。"
  small: 在{by}的{all}个分组中，有{count}个行数太少，不足为据，例如“{smallest}”只有{rows}行。
  all_small: "{by}的各组行数都太少，不足为据。"
concentration:
  fifth: 在{all}个{by}中，前{members}个占{whole}的{share}。
  narrow: 分布较为集中，前五分之一（{all}个中的{members}个）占{whole}的{share}。
  broad: 分布较为分散，前五分之一（{all}个中的{members}个）占{whole}的{share}。
  leader: 最大的是“{first}”，为{value}，占{share}。
distribution:
  typical: "{m}的中位数为{median}，范围从{min}到{max}。"
  middle: 居中的一半行介于{q1}与{q3}之间。
  constant: 每一行的{m}都是{min}。
  pulled_up: 较大的值把平均值拉高到{mean}，因此用中位数代表一般情况更稳妥。
  pulled_down: 较小的值把平均值拉低到{mean}，因此用中位数代表一般情况更稳妥。
  extremes: "{m}有{count}个极端值，已计入合计和平均值，值得核查。"
  negatives: "{m}有{count}个负值，已在合计中抵减。"
relationships:
  differs: "{average}按{leading}划分时差异最明显：“{first}”为{high}，“{last}”为{low}。"
  alike: 在所比较的各种分组中，{average}均无明显差异。
  rises: 在所比较的数值中，{column}与{m}的关系最紧密，方向相同（相关系数{r}）。
  falls: 在所比较的数值中，{column}与{m}的关系最紧密，方向相反（相关系数{r}）。
  lockstep: "{column}列与{m}几乎同步变化（相关系数{r}），两者衡量的可能是同一件事。"
  weak: 所比较的数值（{columns}）与{m}的线性关系都很弱，最接近的是{column}（相关系数{r}）。
  caution: 列之间的关联和分组之间的差异只说明相伴出现，不说明因果关系。
define:
  rows_used: 使用{table}中{m}为有限数的行。
  settled_only: 不含读法未确定的列。
  all_rows: 使用{table}的所有行。
  joined: "{by}取自{other}中{key}等于{column}的行，没有这样的行则为缺失。"
  rows: "{table}的行数。"
  repeats: "{table}中每一列都与前面某行相同的行数。缺失值视为彼此相同。"
  missing: "{table}中每个含缺失值或无穷值的列，其相应行数及占全部行的百分比。"
  overall: 全表的{formula}。
  first: "{table}中最早的{date}，不含时刻。"
  last: "{table}中最晚的{date}，不含时刻。"
  numbers: "{table}下列各列有限值的最小值、中位数、平均值和最大值：{columns}。"
  periods: 按{date}划分且有数据的每个自然{period}（一周从周一开始）的{formula}、行数和partial。首个或末个期间{partial}时partial为1，否则为0。
  partial_rows: 的行数低于其余期间行数中位数的70%
  partial_calendar: 在外侧一端没有数据的天数多于其他任何期间的同一端，或多于其中位数且行数低于其行数中位数的70%
  full: "{periods}中完整的期间。"
  ends: "{periods}的首个和末个期间。"
  windows: 由{periods}的完整期间得出的两个窗口的{formula}、起止、期间数和行数。recent为最近{length}个期间，earlier为其前移{lag}个期间。若earlier早于首个完整期间，则两者同样缩短。
  groups_added: "{by}每个取值的{formula}{average}、行数及占总体（含缺少{by}的行）的百分比。若有分组为负，则占比留空。"
  average: 、平均值
  halves: 另有{date}首日与末日的中点及之前、中点之后的占比，以及两者相差的百分点。
  groups_averaged: "{by}每个取值的{formula}和行数。steady仅对至少{small}行的分组重复该值。"
  unlabelled: 缺少{by}的行数。
  leaders: 按{formula}（保留六位小数，并列时按名称）排名前10的{by}取值，及其占总体（含缺少{by}的行）的百分比。若有负值，则占比留空。
  parts: "{by}的全部取值，以及按{formula}排名前五分之一（向上取整）的取值，各自的个数及占总体（含缺少{by}的行）的百分比。若有负值，则占比留空。"
  quartiles: "{m}的最小值、中位数、最大值和平均值。q1和q3分别是至少25%和75%的行不超过的最小值。"
  extremes: "{m}的取值个数、负值个数和极端值个数。极端值指低于q1或高于q3超过q3 - q1三倍的值（q1等于q3时没有）。"
  bands: 除去{counts}的极端值后，{m}每个区间（含起点，不含下一起点）的行数。区间起点为宽度的整数倍；宽度是10的幂的1、2或5倍中不小于极差除以24{least}的最小者（极差为零时取1）。
  whole_bands: 且不小于1
  correlations: "{m}与下列各列的皮尔逊相关系数（保留六位小数）及其绝对值：{columns}。使用两者均为有限数的行；少于{small}行或为常数时留空。"
  leading: 在{columns}各列中，{m}平均值偏离总体平均值的标准误倍数最大的分组（至少{small}行）所在的列。并列时取先列出者。
  leading_groups: "{leading}每个取值的{m}平均值（是否型为百分比）和行数。对至少{small}行的分组，steady重复该平均值，distance为其与总体平均值的距离除以总体的样本标准差，再乘以行数的平方根，保留四位小数。"
