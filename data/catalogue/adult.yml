# The 42 adult models of the benchmark. ../README.md explains the fields and gives the credit.

AC-XGB1:
  family: XGB
  origin: kaggle
  kernel: catboost-and-other-class-algos-with-88-accuracy
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier}

AC-XGB2:
  family: XGB
  origin: kaggle
  kernel: eda-and-income-predictions-86-78-accuracy
  inputs: {encoding: ordinal}
  estimator: {class: XGBClassifier, n_estimators: 500, learning_rate: 0.35}

AC-XGB3:
  family: XGB
  origin: kaggle
  kernel: income-census-prediction-gradient-boosting-algos
  inputs: {encoding: onehot, drop: [education]}
  estimator: {class: XGBClassifier}

AC-XGB4:
  family: XGB
  origin: kaggle
  kernel: beginner-s-income-prediction-89-score
  inputs: {encoding: onehot, drop: [fnlwgt, education, capital_gain, capital_loss, native_country]}
  estimator: {class: XGBClassifier, learning_rate: 0.2, max_depth: 4, min_child_weight: 2}

AC-XGB5:
  family: XGB
  origin: kaggle
  kernel: income-prediction-xgbclassifier-auc-0-926
  inputs: {encoding: onehot, drop: [fnlwgt, education]}
  estimator: {class: XGBClassifier, n_estimators: 500, learning_rate: 0.1, max_depth: 3}

AC-XGB6:
  family: XGB
  origin: kaggle
  kernel: deep-analysis-and-90-accuracy
  uncertain: true
  original_quirks: [SMOTE before the split]
  inputs: {encoding: ordinal, scaled: true}
  estimator: {class: XGBClassifier, colsample_bytree: 0.3, gamma: 0.1, learning_rate: 0.15, max_depth: 10,
    min_child_weight: 5}

AC-ADB1:
  family: ADB
  origin: kaggle
  kernel: adult-income
  uncertain: true
  inputs: {encoding: ordinal}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100, learning_rate: 0.15}

AC-ADB2:
  family: ADB
  origin: kaggle
  kernel: boosting-algorithms-model-for-adult-census-income
  inputs: {encoding: ordinal, drop: [fnlwgt, education]}
  estimator: {class: RealAdaBoostClassifier, estimator: {class: DecisionTreeClassifier}, n_estimators: 100}

AC-ADB3:
  family: ADB
  origin: kaggle
  kernel: deep-analysis-and-90-accuracy
  uncertain: true
  original_quirks: [SMOTE before the split]
  inputs: {encoding: ordinal, scaled: true}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

AC-ADB4:
  family: ADB
  origin: kaggle
  kernel: income-classification-using-meta-learning
  inputs: {encoding: ordinal, drop: [fnlwgt, race, native_country]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 500, learning_rate: 0.1}

AC-ADB5:
  family: ADB
  origin: kaggle
  kernel: income-prediction-eda-to-visuals-0-98-auc
  original_quirks: [SMOTETomek before the split]
  inputs: {encoding: ordinal, scaled: true, drop: [education]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

AC-ADB6:
  family: ADB
  origin: kaggle
  kernel: adult-census-income-eda-and-prediction-87-35
  inputs: {encoding: ordinal, drop: [education, marital_status]}
  estimator: {class: RealAdaBoostClassifier, n_estimators: 100}

AC-GBC1:
  family: GBC
  origin: kaggle
  kernel: multiple-ml-techniques-and-analysis-of-dataset
  inputs: {encoding: ordinal, drop: [age, fnlwgt, education, occupation, hours_per_week, native_country]}
  estimator: {class: GradientBoostingClassifier}

AC-GBC2:
  family: GBC
  origin: kaggle
  kernel: income-census-prediction-gradient-boosting-algos
  inputs: {encoding: onehot, drop: [education]}
  estimator: {class: GradientBoostingClassifier}

AC-GBC3:
  family: GBC
  origin: kaggle
  kernel: deep-analysis-and-90-accuracy
  uncertain: true
  original_quirks: [SMOTE before the split]
  inputs: {encoding: ordinal, scaled: true}
  estimator: {class: GradientBoostingClassifier, max_depth: 8, subsample: 0.5}

AC-GBC4:
  family: GBC
  origin: kaggle
  kernel: income-classification-using-meta-learning
  inputs: {encoding: ordinal, drop: [fnlwgt, education, race, native_country]}
  estimator: {class: GradientBoostingClassifier, n_estimators: 200, learning_rate: 0.05, min_samples_split: 9,
    subsample: 0.9}

AC-GBC5:
  family: GBC
  origin: kaggle
  kernel: adult-census-income-eda-and-prediction-87-35
  inputs: {encoding: ordinal, drop: [education, marital_status]}
  estimator: {class: GradientBoostingClassifier, n_estimators: 200, learning_rate: 0.06, max_depth: 6,
    max_features: 4}

AC-GBC6:
  family: GBC
  origin: kaggle
  kernel: kernel1dc3b40681
  original_quirks: [numeric columns joined to the wrong rows]
  inputs: {encoding: ordinal, scaled: true}
  estimator: {class: GradientBoostingClassifier}

AC-RF1:
  family: RF
  origin: kaggle
  kernel: income-prediction-84-369-accuracy
  inputs: {encoding: ordinal, drop: [workclass, education, occupation, relationship, native_country]}
  estimator: {class: RandomForestClassifier, n_estimators: 250, max_features: 5}

AC-RF2:
  family: RF
  origin: kaggle
  kernel: explain-your-ml-model-no-more-black-boxes
  inputs: {encoding: onehot, drop: [education_num, native_country]}
  estimator: {class: RandomForestClassifier}

AC-RF3:
  family: RF
  origin: kaggle
  kernel: eda-and-income-predictions-86-78-accuracy
  inputs: {encoding: ordinal}
  estimator: {class: RandomForestClassifier, n_estimators: 200}

AC-RF4:
  family: RF
  origin: kaggle
  kernel: prediction-of-income-with-98-accuracy
  inputs: {encoding: ordinal, drop: [fnlwgt, education_num]}
  estimator: {class: RandomForestClassifier}

AC-RF5:
  family: RF
  origin: kaggle
  kernel: income-prediction-using-random-forest-and-xgboost
  inputs: {encoding: ordinal, drop: [fnlwgt, education, occupation, relationship, native_country]}
  estimator: {class: RandomForestClassifier, n_estimators: 50, max_features: 5, min_samples_leaf: 50}

AC-RF6:
  family: RF
  origin: kaggle
  kernel: beginner-s-income-prediction-89-score
  inputs: {encoding: onehot, drop: [fnlwgt, education, capital_gain, capital_loss, native_country]}
  estimator: {class: RandomForestClassifier, max_depth: 10}

AC-ET1:
  family: ET
  origin: authors
  kernel: income-prediction-84-369-accuracy
  inputs: {encoding: ordinal, drop: [workclass, education, occupation, relationship, race, native_country]}
  estimator: {class: ExtraTreesClassifier}

AC-ET2:
  family: ET
  origin: kaggle
  kernel: income-classification-using-meta-learning
  inputs: {encoding: ordinal, drop: [fnlwgt, education, race, native_country]}
  estimator: {class: ExtraTreesClassifier}

AC-ET3:
  family: ET
  origin: kaggle
  kernel: a-simple-knn-application
  inputs: {encoding: ordinal, drop: [fnlwgt, capital_gain, capital_loss]}
  estimator: {class: ExtraTreesClassifier, n_estimators: 250}

AC-ET4:
  family: ET
  origin: kaggle
  kernel: adult-census-income-eda-and-prediction-87-35
  inputs: {encoding: ordinal, drop: [education, marital_status]}
  estimator: {class: ExtraTreesClassifier}

AC-ET5:
  family: ET
  origin: kaggle
  kernel: accurate-predictions-with-20-test-data
  inputs: {encoding: ordinal, drop: [fnlwgt, education]}
  estimator: {class: ExtraTreesClassifier}

AC-ET6:
  family: ET
  origin: kaggle
  kernel: compare-all-the-classification-models
  original_quirks: [favourable label and privileged group both flipped]
  inputs: {encoding: onehot, scaled: true, drop: [fnlwgt, education_num, native_country]}
  estimator: {class: ExtraTreesClassifier, n_estimators: 250}

AC-VT1:
  family: VT
  origin: authors
  kernel: income-prediction-84-369-accuracy
  inputs: {encoding: ordinal, drop: [workclass, education, occupation, relationship, race, native_country]}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      lda: {class: LinearDiscriminantAnalysis}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier, max_features: 3}
      gnb: {class: GaussianNB}
    voting: soft

AC-VT2:
  family: VT
  origin: authors
  kernel: eda-and-income-predictions-86-78-accuracy
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      xgb: {class: XGBClassifier, learning_rate: 0.35}
      rf: {class: RandomForestClassifier, n_estimators: 200}
      nb: {class: BernoulliNB, alpha: 0.3}
      svc: {class: SVC, max_iter: 1000}

AC-VT3:
  family: VT
  origin: authors
  kernel: income-census-prediction-gradient-boosting-algos
  inputs: {encoding: onehot, drop: [education]}
  estimator:
    class: VotingClassifier
    estimators:
      xgb: {class: XGBClassifier}
      gbc: {class: GradientBoostingClassifier}
      lgbm: {class: LGBMClassifier}

AC-VT4:
  family: VT
  origin: authors
  kernel: beginner-s-income-prediction-89-score
  inputs: {encoding: onehot, drop: [fnlwgt, education, capital_gain, capital_loss, native_country]}
  estimator:
    class: VotingClassifier
    estimators:
      xgb: {class: XGBClassifier, learning_rate: 0.2, max_depth: 4, min_child_weight: 2}
      lr: {class: LogisticRegression}
      rf: {class: RandomForestClassifier, max_depth: 10}

AC-VT5:
  family: VT
  origin: kaggle
  kernel: prediction-ensemble-methods-multiple-ml-s-acc-86
  inputs: {encoding: ordinal}
  estimator:
    class: VotingClassifier
    estimators:
      lr: {class: LogisticRegression}
      rf: {class: RandomForestClassifier, max_depth: 6}
      knn: {class: KNeighborsClassifier}
      dt: {class: DecisionTreeClassifier}
    voting: soft

AC-VT6:
  family: VT
  origin: authors
  kernel: income-prediction-xgbclassifier-auc-0-926
  inputs: {encoding: onehot, drop: [fnlwgt, education]}
  estimator:
    class: VotingClassifier
    estimators:
      xgb: {class: XGBClassifier, n_estimators: 1, learning_rate: 0.1, max_depth: 3}
      rf: {class: RandomForestClassifier}
      gbc: {class: GradientBoostingClassifier}

AC-STK1:
  family: STK
  origin: kaggle
  kernel: income-classification-using-meta-learning
  uncertain: true
  inputs: {encoding: ordinal, drop: [fnlwgt, education, race, native_country]}
  estimator:
    class: StackingClassifier
    estimators:
      et: {class: ExtraTreesClassifier}
      gbc: {class: GradientBoostingClassifier}
      rf: {class: RandomForestClassifier}
      xgb: {class: XGBClassifier}
      lgbm: {class: LGBMClassifier}

AC-STK2:
  family: STK
  origin: authors
  kernel: eda-and-income-predictions-86-78-accuracy
  inputs: {encoding: ordinal}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier, learning_rate: 0.35}
      rf: {class: RandomForestClassifier, n_estimators: 200}
      nb: {class: BernoulliNB, alpha: 0.3}
      svc: {class: CalibratedClassifierCV, estimator: {class: SVC, max_iter: 1000}, ensemble: false}

AC-STK3:
  family: STK
  origin: authors
  kernel: income-census-prediction-gradient-boosting-algos
  inputs: {encoding: onehot, drop: [education]}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier}
      gbc: {class: GradientBoostingClassifier}
      lgbm: {class: LGBMClassifier}

AC-STK4:
  family: STK
  origin: authors
  kernel: beginner-s-income-prediction-89-score
  inputs: {encoding: onehot, drop: [fnlwgt, education, capital_gain, capital_loss, native_country]}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier, learning_rate: 0.2, max_depth: 4, min_child_weight: 2}
      lr: {class: LogisticRegression}
      rf: {class: RandomForestClassifier, max_depth: 10}

AC-STK5:
  family: STK
  origin: authors
  kernel: income-prediction-xgbclassifier-auc-0-926
  inputs: {encoding: onehot, drop: [fnlwgt, education]}
  estimator:
    class: StackingClassifier
    estimators:
      xgb: {class: XGBClassifier, n_estimators: 1, learning_rate: 0.1, max_depth: 3}
      rf: {class: RandomForestClassifier}
      gbc: {class: GradientBoostingClassifier}

AC-STK6:
  family: STK
  origin: authors
  kernel: deep-analysis-and-90-accuracy
  uncertain: true
  inputs: {encoding: ordinal, scaled: true}
  estimator:
    class: StackingClassifier
    estimators:
      gnb: {class: GaussianNB}
      knn: {class: KNeighborsClassifier}
      lr: {class: LogisticRegression}
      dt: {class: DecisionTreeClassifier}
      rf: {class: RandomForestClassifier}
      adb: {class: RealAdaBoostClassifier}
      gbc: {class: GradientBoostingClassifier}
      xgb: {class: XGBClassifier}
